#include <hip/hip_runtime.h>

constexpr unsigned BLOCK = 256;

/// Fills `weights` with a sawtooth. Rust launches this kernel itself.
__global__ void sawtooth(float *weights, size_t count) {
  size_t i = size_t(blockIdx.x) * blockDim.x + threadIdx.x;
  if (i < count) weights[i] = i % 16;
}

namespace {

__global__ void add_up(const float *values, size_t count, float *total) {
  __shared__ float partial[BLOCK];
  size_t i = size_t(blockIdx.x) * BLOCK + threadIdx.x;
  partial[threadIdx.x] = i < count ? values[i] : 0;
  for (unsigned half = BLOCK / 2; half > 0; half /= 2) {
    __syncthreads();
    if (threadIdx.x < half) partial[threadIdx.x] += partial[threadIdx.x + half];
  }
  if (threadIdx.x == 0) atomicAdd(total, partial[0]);
}

__global__ void divide(float *values, size_t count, const float *divisor) {
  size_t i = size_t(blockIdx.x) * BLOCK + threadIdx.x;
  if (i < count) values[i] /= *divisor;
}

hipError_t queue(hipStream_t stream, float *weights, size_t count, float *total) {
  if (hipError_t error = hipMemsetAsync(total, 0, sizeof(float), stream)) return error;
  dim3 grid((count + BLOCK - 1) / BLOCK);
  add_up<<<grid, BLOCK, 0, stream>>>(weights, count, total);
  hipLaunchKernelGGL(divide, grid, BLOCK, 0, stream, weights, count, total);
  return hipGetLastError();
}

} // namespace

/// Scales `weights` so that they add up to one, and stores what they added up to in `total`.
/// Returns a `hipError_t`.
extern "C" int normalize(hipStream_t stream, float *weights, size_t count, float *total) {
  float *on_device;
  hipError_t error = hipMalloc(&on_device, sizeof(float));
  if (error) return error;
  error = queue(stream, weights, count, on_device);
  if (!error) error = hipMemcpyAsync(total, on_device, sizeof(float), hipMemcpyDeviceToHost, stream);
  if (!error) error = hipStreamSynchronize(stream);
  hipError_t freed = hipFree(on_device);
  return error ? error : freed;
}
