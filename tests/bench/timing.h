#pragma once
#include <algorithm>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <vector>

// Both HIP and OpenCL return 0 for success.
#define CHECK(call) ((call) == 0 ? void() : (std::fprintf(stderr, "%s failed\n", #call), std::exit(1)))

// Prints the median nanoseconds that `work` takes, over batches. `settle` follows each, untimed.
template <class Work, class Settle>
void measure(const char *name, int batches, int batch_size, Work work, Settle settle) {
  std::vector<double> times;
  for (int batch = 0; batch < batches; ++batch) {
    auto start = std::chrono::steady_clock::now();
    for (int i = 0; i < batch_size; ++i) work();
    std::chrono::duration<double, std::nano> time = std::chrono::steady_clock::now() - start;
    times.push_back(time.count() / batch_size);
    settle();
  }
  std::sort(times.begin(), times.end());
  std::printf("%s %f\n", name, times[batches / 2]);
}
