#include <hip/hip_runtime.h>

template <class Narrow> __device__ __attribute__((noinline)) Narrow product(Narrow a, Narrow b) {
  return a * b;
}

template <class Narrow> __device__ const Narrow table[2] = {Narrow(0.5f), Narrow(-3)};

/// Eight results for each of `numbers`.
template <class Narrow>
__global__ void compute_narrow(const Narrow *numbers, Narrow other, Narrow *out) {
  Narrow x = numbers[threadIdx.x];
  out += 8 * threadIdx.x;
  out[0] = x + other;
  out[1] = product(x, other);
  out[2] = x / other;
  out[3] = -x;
  out[4] = x < other ? x : Narrow(7);
  out[5] = x - table<Narrow>[threadIdx.x % 2];
  out[6] = float(x) * 0.3f;
  out[7] = x > 0 && x < 1000 ? int(x) : -1;
}

/// Going by way of the nearest `float` would round each of these twice.
template <class Narrow> __global__ void round_once(double real, long long integer, Narrow *out) {
  out[0] = real, out[1] = integer, out[2] = -integer;
}

template __global__ void compute_narrow(const _Float16 *, _Float16, _Float16 *);
template __global__ void round_once(double, long long, _Float16 *);
#if __clang_major__ > 19
template __global__ void compute_narrow(const __bf16 *, __bf16, __bf16 *);
template __global__ void round_once(double, long long, __bf16 *);
#endif
