#include "noise.h"

__device__ unsigned noise::hash(unsigned seed, unsigned index) {
  unsigned bits = seed + index;
  for (int round = 0; round < 3; ++round) bits = (bits ^ bits >> 15) * 0x9e3779b1u;
  return bits;
}
