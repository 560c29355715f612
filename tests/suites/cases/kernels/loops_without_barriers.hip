// PoCL adds barriers of its own to loops, and would then load `first` again after them.
#include "check.h"

__global__ void bound_in_memory(int *out) {
  int t = threadIdx.x, first = out[t], turns = out[99] + 3;
  for (int turn = 0; turn < turns; ++turn) out[t] = out[t] * 2 + 1;
  out[t] += 100 * first;
}

__global__ void bound_by_grid(int *out) {
  int t = threadIdx.x, first = out[t];
  for (int turn = 0; turn < gridDim.x + 2; ++turn) out[t] = out[t] * 2 + 1;
  out[t] += 100 * first;
}

extern "C" int run() {
  auto want = [](int) { return 7; };
  return wrong_values(bound_in_memory, 1, 64, 64, want) + wrong_values(bound_by_grid, 1, 64, 64, want);
}
