// The frame of a kernel that is generated from a table of cases.
#pragma once

#include <hip/hip_runtime.h>

template <class Value> static __device__ Value from_word(unsigned long long word) {
  Value value;
  memcpy(&value, &word, sizeof value);
  return value;
}

template <class Value> static __device__ unsigned long long to_word(Value value) {
  unsigned long long word = 0;
  memcpy(&word, &value, sizeof value);
  return word;
}

#define BEGIN_TABLE(name)                                                                          \
  extern "C" __global__ void __launch_bounds__(128)                                                \
      name(const unsigned long long *operands, unsigned long long *results) {                      \
    const unsigned threads = blockDim.x * blockDim.y * blockDim.z;                                 \
    const unsigned t = (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;        \
    size_t slot = blockIdx.x * threads + t;

#define CASE(Operand, Result, ...)                                                                 \
  {                                                                                                \
    [[maybe_unused]] Operand x = from_word<Operand>(operands[3 * slot]),                           \
                             y = from_word<Operand>(operands[3 * slot + 1]),                       \
                             z = from_word<Operand>(operands[3 * slot + 2]);                       \
    results[slot] = to_word<Result>(__VA_ARGS__);                                                  \
    slot += gridDim.x * threads;                                                                   \
  }

#define END_TABLE }

// Statements that return a value, as an expression.
#define DO(...) [&] { __VA_ARGS__; }()
