#include <hip/hip_runtime.h>

__device__ int launches = 0;

// On a CPU, an array this large that outlasts a barrier is kept in a pool of frames.
extern "C" __global__ void count(int limit, int *out) {
  volatile int large[4096];
  large[limit] = ++launches;
  __syncthreads();
  *out = large[limit];
  assert(launches <= limit);
}
