#include <hip/hip_runtime.h>

/// Adds `a * x` to `y`, for the first `n` elements.
__global__ void saxpy(int n, float a, const float *x, float *y) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) {
    y[i] += a * x[i];
  }
}
