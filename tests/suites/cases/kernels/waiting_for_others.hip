// Threads wait for flags and locks, in ways that work on GPUs.
#include "check.h"

/// Each warp waits for the one after it.
__global__ void chain_of_warps(int *out) {
  __shared__ volatile int turn;
  int warp = threadIdx.x / warpSize;
  if (threadIdx.x == 0) turn = 3;
  __syncthreads();
  while (turn != warp) {}
  out[threadIdx.x] = 1 + (warp < 3 ? out[threadIdx.x + warpSize] : 0);
  __threadfence_block();
  if (threadIdx.x % warpSize == 0) turn = warp - 1;
}

__device__ __attribute__((noinline)) void await(int *flag) {
  while (!atomicAdd(flag, 0)) {}
}
__device__ __attribute__((noinline)) bool is_set(volatile int *flag) { return *flag; }
__global__ void wait_in_helpers(int *out) {
  int t = threadIdx.x;
  if (t == 0) await(out + 100), out[0] = 1;
  if (t == warpSize) {
    while (!is_set(out + 101)) {}
    out[1] = 1, atomicExch(out + 100, 1);
  }
  if (t == 2 * warpSize) out[2] = 1, atomicExch(out + 101, 1);
}

__global__ void plain_flag_and_fence(int *out) {
  if (threadIdx.x == 0) {
    while (!out[1]) __threadfence();
    out[0] = 1;
  }
  if (threadIdx.x == warpSize + 8) out[1] = 1;
}

/// Every lane takes the lock, which NVIDIA's GPUs allow and AMD's do not.
__global__ void lock_for_each_lane(int *out) {
  __shared__ int lock;
  __shared__ volatile int count;
  if (threadIdx.x == 0) lock = count = 0;
  __syncthreads();
  for (int turn = out[99]; turn < 3; ++turn) {
    while (atomicCAS(&lock, 0, 1)) {}
    count = count + 1;
    __threadfence_block();
    atomicExch(&lock, 0);
  }
  __syncthreads();
  *out = count;
}

/// The form that AMD's GPUs need.
__global__ void lock_inside_loop(int *out) {
  volatile int *count = out;
  for (bool done = false; !done;)
    if (atomicCAS(out + 1, 0, 1) == 0) {
      *count = *count + 1, done = true;
      __threadfence();
      atomicExch(out + 1, 0);
    }
}

/// While one lane waits, the rest of its warp does too.
__global__ void one_lane_waits(int *out) {
  __shared__ int box;
  int t = threadIdx.x;
  if (t == 0) await(out + 100), box = 7;
  if (t < 32) out[t] = box;
  if (t == warpSize) atomicExch(out + 100, 1);
}

extern "C" int run() {
  auto all = [](int value) { return [=](int) { return value; }; };
  int warp = device().warpSize;
  return wrong_values(chain_of_warps, 1, 4 * warp, 4 * warp, [=](int t) { return 4 - t / warp; }) +
         wrong_values(wait_in_helpers, 1, 3 * warp, 3, all(1)) +
         wrong_values(plain_flag_and_fence, 1, 2 * warp, 2, all(1)) +
         (is_on_cpu() ? wrong_values(lock_for_each_lane, 1, 70, 1, all(210)) : 0) +
         wrong_values(lock_inside_loop, 8, 50, 1, all(400)) +
         wrong_values(one_lane_waits, 1, 2 * warp, 32, all(7));
}
