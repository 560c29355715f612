// Does with a native vector what can be done, and compares each result with scalar code's.
#pragma once

#include <hip/hip_runtime.h>

template <class T, int N> using Vector = T __attribute__((ext_vector_type(N)));

template <class V, class T> __device__ __attribute__((noinline)) V scaled(V a, T factor, V b) {
  return a * factor + b;
}

#define CHECK(test)                                                                                \
  if (!(test)) return __LINE__
#define CHECK_LANES(vector, expected)                                                              \
  {                                                                                                \
    auto got = vector;                                                                             \
    _Pragma("nounroll") for (int i = 0; i < N; ++i) CHECK(lanes_of(got, out)[i] == (expected));    \
  }

template <class V> __device__ auto lanes_of(V vector, char *room) {
  *(V *)room = vector;
  return (volatile __typeof__(V{}[0]) *)room;
}

/// The line of the first wrong result, or 0. `numbers` are small, and `room` has 2 KB.
template <class T, int N, class V = Vector<T, N>>
__device__ __attribute__((noinline)) int first_wrong(const int *numbers, int at, char *room) {
  struct Holder { char before; V vector; char after; };
  T *x = (T *)room, *y = x + sizeof(V) / sizeof(T);
  char *out = room + 2 * sizeof(V);
  T sum = 0, most = T(numbers[0]);
  bool any_above = false, all_equal = true;
#pragma nounroll
  for (int i = 0; i < N; ++i) {
    x[i] = T(numbers[i]), y[i] = T(numbers[i + 1]);
    sum += x[i], most = x[i] > most ? x[i] : most;
    any_above |= x[i] > y[i] + 5, all_equal &= x[i] == y[i];
  }
  at %= N;
  V a = *(V *)x, b = *(V *)y;

  CHECK_LANES(a * b - a, T(x[i] * y[i] - x[i]));
  CHECK_LANES(a > b, -(x[i] > y[i]));
  CHECK_LANES(a < b ? a : -b, x[i] < y[i] ? x[i] : T(-y[i]));
  CHECK_LANES(scaled(a, T(3), b), T(x[i] * 3 + y[i]));
  CHECK_LANES(__builtin_elementwise_max(a, b), x[i] > y[i] ? x[i] : y[i]);
  CHECK_LANES((__builtin_convertvector(a, Vector<float, N>)), float(x[i]));
  CHECK(a[at] == x[at]);
  V changed = a;
  changed[at] = T(42);
  CHECK_LANES(changed, i == at ? T(42) : x[i]);
  V total = b;
  for (int turn = 0; turn < at % 4; ++turn) total += turn & 1 ? a : b;
  CHECK_LANES(total, T(y[i] * (1 + (at % 4 + 1) / 2) + x[i] * (at % 4 / 2)));
  auto ends = __builtin_shufflevector(a, b, N - 1, N, 0);
  CHECK(ends[at % 3] == (at % 3 == 0 ? x[N - 1] : at % 3 == 1 ? y[0] : x[0]));
  CHECK(__builtin_reduce_max(a) == most);
  CHECK(!!__builtin_reduce_or(a > b + T(5)) == any_above);
  CHECK(!!__builtin_reduce_and(a == b) == all_equal);
  if constexpr (__is_integral(T)) CHECK(__builtin_reduce_add(a) == sum);

  Holder holders[2];
  holders[at & 1] = {1, a, 2}, holders[~at & 1] = {3, b, 4};
  CHECK(((volatile char *)holders)[sizeof(Holder) * (at & 1) + offsetof(Holder, after)] == 2);
  CHECK_LANES(holders[numbers[at] & 1].vector, (numbers[at] ^ at) & 1 ? y[i] : x[i]);
  return 0;
}
