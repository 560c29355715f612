// What generated programs of cooperating threads are made of.
#pragma once

#include <hip/hip_runtime.h>

using u32 = unsigned;

// What the kernel and its helpers all know. `mine` is the thread's own word of global memory.
#define PARAMETERS                                                                                 \
  u32 *__restrict__ tile0, u32 *__restrict__ tile1, u32 *lanes, u32 *sum, u32 *out, u32 n
#define ARGUMENTS tile0, tile1, lanes, sum, out, n
#define PLACE                                                                                      \
  const u32 threads = blockDim.x * blockDim.y * blockDim.z;                                        \
  const u32 t = (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;               \
  const u32 lane = t % 32, warp = t / 32;                                                          \
  u32 &mine = out[1 + blockIdx.x * threads + t];                                                   \
  u32 own[4] = {};

/// Programs have warps of 32 lanes, which on a wider device are the halves of its own.
#define BALLOT(vote) u32(__ballot(vote) >> t % warpSize / 32 * 32)

/// The `value` that `shuffle` gives, or zero if the lane `source` takes no part.
#define IF_ACTIVE(source, shuffle)                                                                 \
  ({                                                                                               \
    u32 active = BALLOT(1), value = shuffle;                                                     \
    active >> (source) & 1 ? value : 0;                                                            \
  })
