// Threads have more variables than the stack of a CPU driver holds.
#include "check.h"

template <int Length> __device__ __attribute__((noinline)) int through_array(int seed, int at) {
  int array[Length];
  for (int i = 0; i < Length; i += 64) array[i] = seed + i;
  return array[at];
}

__global__ void without_barrier(int *out) {
  out[threadIdx.x] = through_array<4096>(threadIdx.x, out[threadIdx.x] + 64);
}

template <int Length> __global__ void huge(int *out) {
#ifndef __AMDGCN__ // A thread has 128 KB at most there.
  out[threadIdx.x] = through_array<Length>(threadIdx.x, out[threadIdx.x] + 64);
#endif
}

/// Blocks that run at once must not share their frames.
__global__ void in_many_blocks(int *out) {
  int array[600], index = blockIdx.x * blockDim.x + threadIdx.x;
  for (int i = 0; i < 600; ++i) array[i] = index + i;
  __syncthreads();
  out[index] = array[out[index] + 64];
}

__global__ void many_values(int *out) {
  int values[128], t = threadIdx.x, sum = 0;
#pragma unroll
  for (int i = 0; i < 128; ++i) values[i] = out[1024 + t + i] + i % 2;
  __syncthreads();
  out[t] = t;
#pragma unroll
  for (int i = 0; i < 128; ++i) sum += values[i] * (out[2048 + i] + 1);
  out[t] += sum;
}

extern "C" int run() {
  auto want = [](int index) { return index + 64; };
  int wrong = 0;
  if (is_on_cpu()) {
    huge<1 << 28><<<1, 1>>>(nullptr);
    wrong += hipGetLastError() != hipErrorOutOfMemory;
    wrong += wrong_values(huge<1 << 15>, 1, 256, 256, want);
    wrong += wrong_values(in_many_blocks, 200, 1024, 200 * 1024, want);
  }
  return wrong + wrong_values(without_barrier, 1, 1024, 1024, want) +
         wrong_values(in_many_blocks, 2, 1024, 2 * 1024, want) +
         wrong_values(many_values, 1, 1024, 1024, want);
}
