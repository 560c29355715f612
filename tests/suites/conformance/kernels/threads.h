// Idioms that the cases about blocks and warps are written with.
#pragma once

#include <hip/hip_cooperative_groups.h>

namespace cg = cooperative_groups;

static constexpr unsigned long long everyone = ~0ull;

template <unsigned Size> static __device__ cg::thread_block_tile<Size> tile() {
  return cg::tiled_partition<Size>(cg::this_thread_block());
}

/// The sum over each group of `width` lanes. It stays a call, as a function in real code may.
static __device__ __attribute__((noinline)) unsigned lane_sum(unsigned value, int width) {
  for (int flip = width / 2; flip > 0; flip /= 2) value += __shfl_xor(value, flip);
  return value;
}

/// The sum over the block, in which only the first warp does the second step.
static __device__ unsigned block_sum(unsigned value, unsigned t, unsigned threads) {
  __shared__ unsigned sums[4], total;
  for (int delta = warpSize / 2; delta > 0; delta /= 2) value += __shfl_down(value, delta);
  if (t % warpSize == 0) sums[t / warpSize] = value;
  __syncthreads();
  if (t < warpSize) {
    value = lane_sum(t < threads / warpSize ? sums[t] : 0, warpSize);
    if (t == 0) total = value;
  }
  __syncthreads();
  return total;
}

/// What the thread at the other end of `group` passed, by way of shared memory.
static __device__ unsigned mirror(cg::thread_group group, unsigned t, unsigned value) {
  __shared__ unsigned values[128];
  values[t] = value;
  group.sync();
  value = values[t + group.size() - 1 - 2 * group.thread_rank()];
  group.sync();
  return value;
}
