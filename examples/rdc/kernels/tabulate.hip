#include "polynomial.h"

/// Writes the polynomial's value at 0, 1, 2 and so on.
__global__ void tabulate(int n, int *values) {
  int x = blockIdx.x * blockDim.x + threadIdx.x;
  if (x < n) values[x] = polynomial(x);
}
