#pragma once
#include <hip/hip_runtime.h>

namespace noise {
__device__ unsigned hash(unsigned seed, unsigned index);
}
