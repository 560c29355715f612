#include <hip/hip_runtime.h>

__device__ int counter = 5;
__constant__ float weights[4] = {1, 2, 3, 4};

struct Row {
  const int *values;
  int length;
};

struct Large {
  int values[600];
};

__global__ __launch_bounds__(64) void add(unsigned n, const int *x, int amount, int *y) {
  unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) y[i] = (x ? x[i] : 0) + amount;
}

// Takes long enough that whatever fails to wait for it sees the old values.
__global__ void fill_slowly(int turns, unsigned n, int value, int *out) {
  for (volatile int turn = 0; turn < turns;) turn = turn + 1;
  for (unsigned i = 0; i < n; ++i) out[i] = value;
}

__global__ void narrow(bool flag, signed char small, short medium, int *out) {
  *out = flag + small + medium;
}

__global__ void reverse(int *values) {
  extern __shared__ int staged[];
  __shared__ int offset[64];
  unsigned i = threadIdx.x;
  staged[i] = values[i];
  offset[i] = 100;
  __syncthreads();
  values[i] = staged[blockDim.x - 1 - i] + offset[(i + 1) % blockDim.x];
}

__global__ void weigh(float *out) { *out = weights[0] + weights[3] * counter++; }

__global__ void sum_rows(Row first, const Row *second, int *out) {
  for (int i = 0; i < first.length; ++i) *out += first.values[i];
  for (int i = 0; i < second->length; ++i) *out += second->values[i];
}

__global__ void pick(Large a, int index, Large b, int *out) {
  out[index] = a.values[index] - b.values[599];
}
