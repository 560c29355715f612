#include <hip/hip_runtime.h>

/// Reverses each block's part of `data`. Threads past the end return before the barrier.
__global__ void reverse_blocks(int count, int *data) {
  __shared__ int tile[64];
  int start = blockIdx.x * blockDim.x, index = start + threadIdx.x;
  if (index >= count) return;
  tile[threadIdx.x] = data[index];
  __syncthreads();
  data[index] = tile[min(count - start, (int)blockDim.x) - 1 - threadIdx.x];
}

__device__ __attribute__((noinline)) int from_first_thread(int value) {
  __shared__ int mailbox;
  if (threadIdx.x == 0) mailbox = value;
  __syncthreads();
  int received = mailbox;
  __syncthreads();
  return received;
}

/// Each thread takes one turn fewer than the thread before it.
__global__ void leave_one_by_one(int *sums) {
  int sum = 0;
  for (int turn = 0; turn < blockDim.x - threadIdx.x; ++turn) sum += from_first_thread(turn * turn);
  sums[blockIdx.x * blockDim.x + threadIdx.x] = sum;
}

/// Has a loop whose barriers are in some turns only. The last thread leaves at the start.
template <bool Shuffles> __global__ void meet_in_some_turns(int turns, int *sums) {
  if (threadIdx.x == blockDim.x - 1) return;
  int sum = Shuffles ? __shfl(0, 0) : 0;
  for (int turn = 0; turn < turns; ++turn) {
    sums[threadIdx.x] += 1;
    if (turn % 3 == 1) sum += from_first_thread(turn * 100);
  }
  sums[threadIdx.x] += sum;
}
template __global__ void meet_in_some_turns<false>(int, int *);
template __global__ void meet_in_some_turns<true>(int, int *);
