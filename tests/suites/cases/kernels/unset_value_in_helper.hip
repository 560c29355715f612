// A value that only one lane has set reaches a shuffle by way of the user's own functions.
#include "check.h"

#include <hip/hip_cooperative_groups.h>

template <class Value> __device__ Value from_first_lane(Value value) { return __shfl(value, 0); }

__device__ double take_ticket(int *counter) {
  double ticket;
  if (threadIdx.x % 32 == 0) ticket = atomicAdd(counter, 1);
  return ticket;
}

__global__ void through_helpers(int *out) { out[1 + threadIdx.x] = from_first_lane(take_ticket(out)) + 1; }

__global__ void through_tile(int *out) {
  auto tile = cooperative_groups::tiled_partition<32>(cooperative_groups::this_thread_block());
  int ticket;
  if (tile.thread_rank() == 0) ticket = atomicAdd(out, 1);
  out[1 + threadIdx.x] = tile.shfl(ticket, 0) + 1;
}

extern "C" int run() {
  auto want = [](int) { return 1; };
  return wrong_values(through_helpers, 1, 32, 33, want) + wrong_values(through_tile, 1, 32, 33, want);
}
