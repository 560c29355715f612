#include "polynomial.h"

/// The polynomial's coefficients, from the highest power down.
__constant__ int coefficients[3];

__device__ unsigned evaluations;

__device__ int polynomial(int x) {
  atomicAdd(&evaluations, 1u);
  int sum = 0;
  for (int coefficient : coefficients) sum = sum * x + coefficient;
  return sum;
}
