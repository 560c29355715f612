// C++ overloads of the host API that take typed pointers, variables and kernels.
#pragma once

#define HIP_SYMBOL(variable) variable

#define __HIPSPV_ALLOCATOR(name, parameters, ...)                                                  \
  template <class Element> inline hipError_t name parameters {                                     \
    return name((void **)pointer, __VA_ARGS__);                                                    \
  }
__HIPSPV_ALLOCATOR(hipMalloc, (Element **pointer, size_t bytes), bytes)
__HIPSPV_ALLOCATOR(hipMallocHost, (Element **pointer, size_t bytes), bytes)
__HIPSPV_ALLOCATOR(hipMallocAsync, (Element **pointer, size_t bytes, hipStream_t stream), bytes,
                   stream)
__HIPSPV_ALLOCATOR(hipMallocManaged,
                   (Element **pointer, size_t bytes, unsigned flags = hipMemAttachGlobal), bytes,
                   flags)
__HIPSPV_ALLOCATOR(hipMallocPitch, (Element **pointer, size_t *pitch, size_t width, size_t height),
                   pitch, width, height)
__HIPSPV_ALLOCATOR(hipHostMalloc, (Element **pointer, size_t bytes, unsigned flags = 0), bytes, flags)
__HIPSPV_ALLOCATOR(hipHostAlloc, (Element **pointer, size_t bytes, unsigned flags = 0), bytes, flags)
__HIPSPV_ALLOCATOR(hipHostGetDevicePointer, (Element **pointer, void *host_pointer, unsigned flags),
                   host_pointer, flags)

namespace __hipspv {
/// The address that a variable is registered under. A source may name the variable, or pass a
/// pointer to it as the C functions take; a temporary can only be the second.
template <class Variable> inline const void *symbol(Variable &variable) {
  return (const void *)__builtin_addressof(variable);
}
template <class Variable> inline const void *symbol(Variable *&&pointer) {
  return (const void *)pointer;
}
} // namespace __hipspv

#define __HIPSPV_SYMBOL __hipspv::symbol(static_cast<Variable &&>(variable))
#define __HIPSPV_FOR_VARIABLES template <class Variable> inline hipError_t

__HIPSPV_FOR_VARIABLES hipGetSymbolAddress(void **pointer, Variable &&variable) {
  return hipGetSymbolAddress(pointer, __HIPSPV_SYMBOL);
}
__HIPSPV_FOR_VARIABLES hipGetSymbolSize(size_t *bytes, Variable &&variable) {
  return hipGetSymbolSize(bytes, __HIPSPV_SYMBOL);
}
__HIPSPV_FOR_VARIABLES hipMemcpyToSymbol(Variable &&variable, const void *from, size_t bytes,
                                         size_t offset = 0,
                                         hipMemcpyKind kind = hipMemcpyHostToDevice) {
  return hipMemcpyToSymbol(__HIPSPV_SYMBOL, from, bytes, offset, kind);
}
__HIPSPV_FOR_VARIABLES hipMemcpyToSymbolAsync(Variable &&variable, const void *from, size_t bytes,
                                              size_t offset, hipMemcpyKind kind,
                                              hipStream_t stream = 0) {
  return hipMemcpyToSymbolAsync(__HIPSPV_SYMBOL, from, bytes, offset, kind, stream);
}
__HIPSPV_FOR_VARIABLES hipMemcpyFromSymbol(void *to, Variable &&variable, size_t bytes,
                                           size_t offset = 0,
                                           hipMemcpyKind kind = hipMemcpyDeviceToHost) {
  return hipMemcpyFromSymbol(to, __HIPSPV_SYMBOL, bytes, offset, kind);
}
__HIPSPV_FOR_VARIABLES hipMemcpyFromSymbolAsync(void *to, Variable &&variable, size_t bytes,
                                                size_t offset, hipMemcpyKind kind,
                                                hipStream_t stream = 0) {
  return hipMemcpyFromSymbolAsync(to, __HIPSPV_SYMBOL, bytes, offset, kind, stream);
}

// The whole function type is deduced, since a kernel's calling convention is part of it.
#define __HIPSPV_FOR_KERNELS                                                                       \
  template <class Kernel, __hipspv::when<__is_function(Kernel)> = 0> inline hipError_t

__HIPSPV_FOR_KERNELS hipLaunchKernel(Kernel *kernel, dim3 grid, dim3 block, void **arguments,
                                     size_t shared_bytes = 0, hipStream_t stream = 0) {
  return hipLaunchKernel((const void *)kernel, grid, block, arguments, shared_bytes, stream);
}
__HIPSPV_FOR_KERNELS hipLaunchCooperativeKernel(Kernel *kernel, dim3 grid, dim3 block,
                                                void **arguments, unsigned shared_bytes = 0,
                                                hipStream_t stream = 0) {
  return hipLaunchCooperativeKernel((const void *)kernel, grid, block, arguments, shared_bytes,
                                    stream);
}
__HIPSPV_FOR_KERNELS hipFuncGetAttributes(hipFuncAttributes *attributes, Kernel *kernel) {
  return hipFuncGetAttributes(attributes, (const void *)kernel);
}
__HIPSPV_FOR_KERNELS hipFuncSetAttribute(Kernel *kernel, hipFuncAttribute attribute, int value) {
  return hipFuncSetAttribute((const void *)kernel, attribute, value);
}
__HIPSPV_FOR_KERNELS hipFuncSetCacheConfig(Kernel *kernel, hipFuncCache_t config) {
  return hipFuncSetCacheConfig((const void *)kernel, config);
}
__HIPSPV_FOR_KERNELS hipOccupancyMaxActiveBlocksPerMultiprocessor(int *blocks, Kernel *kernel,
                                                                  int block_size,
                                                                  size_t shared_bytes) {
  return hipOccupancyMaxActiveBlocksPerMultiprocessor(blocks, (const void *)kernel, block_size,
                                                      shared_bytes);
}
__HIPSPV_FOR_KERNELS hipOccupancyMaxPotentialBlockSize(int *grid_size, int *block_size,
                                                       Kernel *kernel, size_t shared_bytes = 0,
                                                       int block_size_limit = 0) {
  return hipOccupancyMaxPotentialBlockSize(grid_size, block_size, (const void *)kernel,
                                           shared_bytes, block_size_limit);
}
