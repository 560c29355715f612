#define _GLIBCXX_ASSERTIONS 1
#include <hip/hip_runtime.h>

#include <array>
#include <cmath>

/// A bit for each test that holds: in single precision, and above those in double.
__global__ void classify(const float *numbers, int *out) {
  float x = numbers[threadIdx.x];
  out[threadIdx.x] = __isnanf(x) | __isinff(x) << 1 | __finitef(x) << 2 | __signbitf(x) << 3 |
                     __isnan(x) << 4 | __isinf(x) << 5 | __finite(x) << 6 | __signbit(x) << 7;
}

__global__ void index_array(int at, int *out) { *out = std::array<int, 3>{4, 5, 6}[at]; }
