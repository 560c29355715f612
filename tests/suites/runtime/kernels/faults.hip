#include <hip/hip_runtime.h>

__global__ void require_positive(int n, int *out) {
  assert(n > 0);
  *out = n;
}

extern "C" int launch_with(int n, int *out) {
  require_positive<<<1, 1>>>(n, out);
  return hipDeviceSynchronize();
}
