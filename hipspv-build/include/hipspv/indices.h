// `threadIdx`, `blockIdx`, `blockDim` and `gridDim`.
#pragma once

#include <hip/hip_vector_types.h>

#define __HIPSPV_AXIS(name, axis, read)                                                            \
  __declspec(property(get = __##name)) unsigned name;                                              \
  static __HIPSPV_DEVICE unsigned __##name() { return __hipspv::read(axis); }

#define __HIPSPV_COORDINATES(name, read)                                                           \
  struct __hip_builtin_##name##_t {                                                                \
    __HIPSPV_AXIS(x, 0, read)                                                                      \
    __HIPSPV_AXIS(y, 1, read)                                                                      \
    __HIPSPV_AXIS(z, 2, read)                                                                      \
    __HIPSPV_DEVICE operator dim3() const { return {x, y, z}; }                                    \
    __HIPSPV_DEVICE operator uint3() const { return {x, y, z}; }                                   \
  };                                                                                               \
  static constexpr __hip_builtin_##name##_t name{};

__HIPSPV_COORDINATES(threadIdx, thread_index)
__HIPSPV_COORDINATES(blockIdx, block_index)
__HIPSPV_COORDINATES(blockDim, block_size)
__HIPSPV_COORDINATES(gridDim, grid_size)

#define hipThreadIdx_x (::threadIdx.x)
#define hipThreadIdx_y (::threadIdx.y)
#define hipThreadIdx_z (::threadIdx.z)
#define hipBlockIdx_x (::blockIdx.x)
#define hipBlockIdx_y (::blockIdx.y)
#define hipBlockIdx_z (::blockIdx.z)
#define hipBlockDim_x (::blockDim.x)
#define hipBlockDim_y (::blockDim.y)
#define hipBlockDim_z (::blockDim.z)
#define hipGridDim_x (::gridDim.x)
#define hipGridDim_y (::gridDim.y)
#define hipGridDim_z (::gridDim.z)

namespace __hipspv {
/// This thread's place in its block, with x varying fastest.
__HIPSPV_DEVICE u32 thread_rank() {
  return (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
}
} // namespace __hipspv
