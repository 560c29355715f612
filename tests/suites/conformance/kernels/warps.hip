// Warp operations together with the other things that reshape a kernel.
#include <hip/hip_runtime.h>

struct Weights {
  unsigned of[4];
};

/// Threads from `count` on return at once. Each of the others stores the number of live lanes in
/// the first warp, times its own weight plus that of its neighbour.
extern "C" __global__ void weigh_neighbours(Weights weights, unsigned count, unsigned *out) {
  extern __shared__ unsigned live_lanes[];
  unsigned t = threadIdx.x;
  if (t >= count) return;
  weights.of[t % 4] += t;
  unsigned live = __popcll(__activemask());
  if (__lane_id() == 0) live_lanes[t / warpSize] = live;
  unsigned neighbour = __shfl_xor(weights.of[t % 4], 1);
  __syncthreads();
  out[t] = live_lanes[0] * (weights.of[t % 4] + neighbour);
}
