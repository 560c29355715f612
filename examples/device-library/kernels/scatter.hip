#include <hip/hip_runtime.h>
#include <noise.h>

/// Fills `values` with noise.
__global__ void scatter(unsigned seed, unsigned n, unsigned *values) {
  unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) values[i] = noise::hash(seed, i);
}
