// The lanes of a warp pass values through memory with no barrier, and mostly with no `volatile`.
#include "check.h"

__global__ void reduction(int *out) {
  __shared__ int s[64];
  int t = threadIdx.x;
  s[t] = t;
  __syncthreads();
  if (t < 32) for (int d = 32; d; d /= 2) s[t] += s[t + d];
  if (t == 0) *out = s[0];
}

__device__ __attribute__((noinline)) void scan(int *s, int lane) {
  for (int d = 1; d < 32; d *= 2) if (lane >= d) s[lane] += s[lane - d];
}
__global__ void scan_in_helper(int *out) {
  extern __shared__ int memory[];
  int t = threadIdx.x;
  memory[t] = 1;
  scan(memory + t / 32 * 32, t % 32);
  out[t] = memory[t];
}

__global__ void from_last_lane(int *out) {
  __shared__ int box[2];
  int t = threadIdx.x;
  if (t % 32 == 31) box[t / 32] = t;
  out[t] = box[t / 32];
  if (t % 32 == 31) out[t] += 100;
}

__global__ void shift_in_loop(int *out) {
  __shared__ int s[33];
  int t = threadIdx.x, turns = out[99] + 5;
  s[t] = t;
  if (t == 0) s[32] = 0;
  for (int turn = 0; turn < turns; ++turn) s[t + 1] = s[t];
  out[t] = s[t];
}

/// Lanes leave the loop after different numbers of turns, and must meet again.
__global__ void ragged_row(int *out) {
  __shared__ volatile int s[48];
  int t = threadIdx.x, end = out[99] + 70;
  s[t] = 0, s[t % 16 + 32] = 0;
  for (int i = t; i < end; i += 32) s[t] = s[t] + i;
  for (int d = 16; d; d /= 2) s[t] = s[t] + s[t + d];
  if (t == 0) *out = s[0];
}

__global__ void through_global_memory(int *out) {
  volatile int *words = out;
  words[threadIdx.x] = threadIdx.x;
  words[threadIdx.x] = words[31 - threadIdx.x];
}

/// The tile's address goes through memory, where the build cannot follow it.
__global__ void through_stored_pointer(int *out) {
  __shared__ int s[32];
  __shared__ int *volatile address;
  int t = threadIdx.x;
  address = s;
  int *tile = address;
  tile[t] = t;
  out[t] = tile[31 - t];
}

__global__ void after_float_atomics(int *out) {
  __shared__ float sum;
  if (threadIdx.x == 31) sum = 0;
  atomicAdd(&sum, 2.0f);
  out[threadIdx.x] = sum;
}

extern "C" int run() {
  auto reversed = [](int t) { return 31 - t; };
  int wrong = wrong_values(ragged_row, 1, 32, 1, [](int) { return 69 * 35; }) +
              wrong_values(through_global_memory, 1, 32, 32, reversed);
  // On a GPU the optimiser may reorder accesses that are not `volatile`, as it does for `hipcc`.
  if (!is_on_cpu()) return wrong;
  return wrong + wrong_values(reduction, 1, 64, 1, [](int) { return 63 * 32; }) +
         wrong_values(scan_in_helper, 1, 96, 96, [](int t) { return t % 32 + 1; }, 96 * 4) +
         wrong_values(from_last_lane, 1, 64, 64, [](int t) { return (t | 31) + t % 32 / 31 * 100; }) +
         wrong_values(shift_in_loop, 1, 32, 32, [](int t) { return t < 5 ? 0 : t - 5; }) +
         wrong_values(through_stored_pointer, 1, 32, 32, reversed) +
         wrong_values(after_float_atomics, 1, 32, 32, [](int) { return 64; });
}
