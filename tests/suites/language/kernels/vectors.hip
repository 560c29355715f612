#include "vectors.h"

template <class T, int N> using GnuVector [[gnu::vector_size(N * sizeof(T))]] = T;

/// Leaves the line of the first wrong result for each kind of vector.
__global__ void try_vectors(const int *numbers, int at, char *room, int *lines) {
  room += -uintptr_t(room) % 256;
  *lines++ = first_wrong<double, 1>(numbers, at, room);
  *lines++ = first_wrong<float, 3>(numbers, at, room);
  *lines++ = first_wrong<_Float16, 5>(numbers, at, room);
  *lines++ = first_wrong<int, 6>(numbers, at, room);
  *lines++ = first_wrong<long long, 12>(numbers, at, room);
  *lines++ = first_wrong<short, 32, GnuVector<short, 32>>(numbers, at, room);
  *lines++ = first_wrong<signed char, 100>(numbers, at, room);
}

struct Tagged {
  char tag;
  Vector<int, 6> lanes;
  short after;
};
__device__ Tagged tagged[2] = {{1, {2, 3, 4, 5, 6, 7}, 8}, {9, {10, 11, 12, 13, 14, 15}, 16}};

/// Each thread takes one lane of an argument, a struct, a variable and shared memory.
__global__ void gather_lanes(signed char scale, Vector<short, 7> plain, Tagged inside, int *out) {
  __shared__ Vector<int, 6> rows[6];
  int me = threadIdx.x;
  rows[me] = inside.lanes * me;
  __syncthreads();
  Tagged &mine = tagged[me % 2];
  out[me] = scale * plain[me] + rows[5 - me][me] + inside.after + mine.lanes[me] + mine.after;
}

/// Marks the numbers above five, of the first hundred, and counts the others.
__global__ void count_bits(const int *numbers, uint64_t *words, int *out) {
  auto *bits = (Vector<bool, 100> *)words;
  Vector<int, 100> all;
  for (int i = 0; i < 100; ++i) all[i] = numbers[i];
  *bits = __builtin_convertvector(all > 5, Vector<bool, 100>);
  *out = __builtin_reduce_add(__builtin_convertvector(~*bits, Vector<int, 100>) & 1);
}
