#include <hip/hip_runtime.h>

extern __shared__ float floats[];

template <class T> __device__ T *shared_as() {
  extern __shared__ __align__(16) unsigned char raw[];
  return reinterpret_cast<T *>(raw);
}

__device__ __attribute__((noinline)) int read_back(int index) {
  extern __shared__ int ints[];
  return ints[index];
}

__device__ __attribute__((noinline)) int through_two_calls(int index) { return read_back(index) + 1000; }

/// Writes under one name and reads under others, beside an array of fixed size.
__global__ void shared_names(int *out) {
  __shared__ int fixed[64];
  int me = threadIdx.x, other = blockDim.x - 1 - me;
  shared_as<int>()[me] = blockIdx.x * 100 + me;
  fixed[me] = -me;
  __syncthreads();
  int *own = out + (blockIdx.x * blockDim.x + me) * 4;
  own[0] = through_two_calls(other);
  own[1] = fixed[other];
  own[2] = (void *)floats == shared_as<void>();
  own[3] = reinterpret_cast<uintptr_t>(floats) % 16;
}

template <class T> __global__ void shared_sum(const T *in, T *out) {
  T *partial = shared_as<T>();
  partial[threadIdx.x] = in[blockIdx.x * blockDim.x + threadIdx.x];
  for (unsigned half = blockDim.x / 2; half > 0; half /= 2) {
    __syncthreads();
    if (threadIdx.x < half) partial[threadIdx.x] += partial[threadIdx.x + half];
  }
  if (threadIdx.x == 0) out[blockIdx.x] = partial[0];
}
template __global__ void shared_sum(const double *, double *);

/// May be launched with no shared memory at all, if it will not touch it.
__global__ void shared_unused(bool touch, int *out) { *out = touch ? read_back(0) : 7; }
