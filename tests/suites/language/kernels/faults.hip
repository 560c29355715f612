#include <hip/hip_runtime.h>

__device__ __attribute__((noinline)) int checked(int value, int unlucky) {
  assert(value != unlucky);
  return value;
}

/// The unlucky thread fails before it writes.
__global__ void assert_in_helper(int unlucky, int *out) {
  int me = checked(threadIdx.x, unlucky);
  out[me] = 1;
}

__global__ void assert_between_barriers(int unlucky, int turns, int *out) {
  __shared__ int tile[64];
  for (int turn = 0; turn < turns; ++turn) {
    tile[threadIdx.x] = 1;
    __syncthreads();
    assert(turn == 0 || threadIdx.x != unlucky);
    out[threadIdx.x] += tile[0];
    __syncthreads();
  }
}

__global__ void assert_before_shuffle(int unlucky, int *out) {
  assert(unlucky != threadIdx.x);
  out[threadIdx.x] = __shfl(1, 1);
}

__global__ void give_up(bool trap) {
  if (trap) __builtin_trap();
  abort();
}

#include <cassert>

__global__ void assert_of_the_c_library(int value) { assert(value > 0 && "it must be positive"); }
