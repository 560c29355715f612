#include <hip/hip_runtime.h>

extern "C" __global__ void require(int condition) { assert(condition); }

// The AMD image lacks these, though it has names that end in theirs.
#ifndef __AMDGCN__
__device__ int fault;
extern "C" __global__ void quire() { fault = 1; }
#endif
