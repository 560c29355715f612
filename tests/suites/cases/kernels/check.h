// What the cases that do not stand alone share.
#pragma once

#include <hip/hip_runtime.h>
#include <stdio.h>

inline hipDeviceProp_t device() {
  hipDeviceProp_t properties = {};
  (void)hipGetDeviceProperties(&properties, 0);
  return properties;
}

/// A CPU runs one block at a time on each of its units. ROCm's figure is for its largest block.
inline bool is_on_cpu() {
  return device().maxBlocksPerMultiProcessor == 1 && device().gcnArchName[0] != 'g';
}

/// Launches `kernel` on zeroed memory, and counts the first `count` words that differ from `want`.
template <class Want>
int wrong_values(void (*kernel)(int *), dim3 grid, dim3 block, int count, Want want, int shared = 0) {
  int *words, wrong = 0;
  void *arguments[] = {&words};
  if (hipMallocManaged(&words, 1 << 20) || hipMemset(words, 0, 1 << 20) ||
      hipLaunchKernel((void *)kernel, grid, block, arguments, shared, 0) || hipDeviceSynchronize()) {
    puts(hipGetErrorString(hipGetLastError()));
    return count;
  }
  for (int i = 0; i < count; ++i)
    if (words[i] != want(i) && wrong++ < 4) printf("word %d is %d, not %d\n", i, words[i], int(want(i)));
  return wrong + (hipFree(words) != hipSuccess);
}
