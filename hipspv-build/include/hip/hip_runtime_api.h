// The host API. Which calls work depends on the runtime that the program picks when it starts.
#pragma once

#include <hip/driver_types.h>
#include <hip/hip_version.h>

#pragma GCC visibility push(default)
extern "C" {

// Errors
hipError_t hipGetLastError();
hipError_t hipPeekAtLastError();
const char *hipGetErrorName(hipError_t error);
const char *hipGetErrorString(hipError_t error);

// Devices
hipError_t hipInit(unsigned flags);
hipError_t hipDriverGetVersion(int *version);
hipError_t hipRuntimeGetVersion(int *version);
hipError_t hipGetDeviceCount(int *count);
hipError_t hipGetDevice(int *device);
hipError_t hipSetDevice(int device);
hipError_t hipChooseDevice(int *device, const hipDeviceProp_t *wanted);
hipError_t hipGetDeviceProperties(hipDeviceProp_t *properties, int device);
hipError_t hipGetDeviceFlags(unsigned *flags);
hipError_t hipSetDeviceFlags(unsigned flags);
hipError_t hipDeviceGet(hipDevice_t *device, int ordinal);
hipError_t hipDeviceGetAttribute(int *value, hipDeviceAttribute_t attribute, int device);
hipError_t hipDeviceGetName(char *name, int capacity, hipDevice_t device);
hipError_t hipDeviceGetPCIBusId(char *id, int capacity, int device);
hipError_t hipDeviceTotalMem(size_t *bytes, hipDevice_t device);
hipError_t hipDeviceGetLimit(size_t *value, hipLimit_t limit);
hipError_t hipDeviceSetLimit(hipLimit_t limit, size_t value);
hipError_t hipDeviceGetCacheConfig(hipFuncCache_t *config);
hipError_t hipDeviceSetCacheConfig(hipFuncCache_t config);
hipError_t hipDeviceGetSharedMemConfig(hipSharedMemConfig *config);
hipError_t hipDeviceSetSharedMemConfig(hipSharedMemConfig config);
hipError_t hipDeviceGetStreamPriorityRange(int *least, int *greatest);
hipError_t hipDeviceCanAccessPeer(int *can_access, int device, int peer);
hipError_t hipDeviceEnablePeerAccess(int peer, unsigned flags);
hipError_t hipDeviceDisablePeerAccess(int peer);
hipError_t hipDeviceSynchronize();
hipError_t hipDeviceReset();

// Streams
hipError_t hipStreamCreate(hipStream_t *stream);
hipError_t hipStreamCreateWithFlags(hipStream_t *stream, unsigned flags);
hipError_t hipStreamCreateWithPriority(hipStream_t *stream, unsigned flags, int priority);
hipError_t hipStreamDestroy(hipStream_t stream);
hipError_t hipStreamGetFlags(hipStream_t stream, unsigned *flags);
hipError_t hipStreamGetPriority(hipStream_t stream, int *priority);
hipError_t hipStreamQuery(hipStream_t stream);
hipError_t hipStreamSynchronize(hipStream_t stream);
hipError_t hipStreamWaitEvent(hipStream_t stream, hipEvent_t event, unsigned flags = 0);
hipError_t hipStreamAddCallback(hipStream_t stream, hipStreamCallback_t callback, void *data,
                                unsigned flags);
hipError_t hipLaunchHostFunc(hipStream_t stream, hipHostFn_t function, void *data);

// Events
hipError_t hipEventCreate(hipEvent_t *event);
hipError_t hipEventCreateWithFlags(hipEvent_t *event, unsigned flags);
hipError_t hipEventDestroy(hipEvent_t event);
hipError_t hipEventRecord(hipEvent_t event, hipStream_t stream = 0);
hipError_t hipEventQuery(hipEvent_t event);
hipError_t hipEventSynchronize(hipEvent_t event);
hipError_t hipEventElapsedTime(float *milliseconds, hipEvent_t start, hipEvent_t stop);

// Allocation
hipError_t hipMalloc(void **pointer, size_t bytes);
hipError_t hipMallocAsync(void **pointer, size_t bytes, hipStream_t stream);
hipError_t hipMallocManaged(void **pointer, size_t bytes, unsigned flags = hipMemAttachGlobal);
hipError_t hipMallocPitch(void **pointer, size_t *pitch, size_t width, size_t height);
hipError_t hipMallocHost(void **pointer, size_t bytes);
hipError_t hipHostMalloc(void **pointer, size_t bytes, unsigned flags = hipHostMallocDefault);
hipError_t hipHostAlloc(void **pointer, size_t bytes, unsigned flags = hipHostAllocDefault);
hipError_t hipFree(void *pointer);
hipError_t hipFreeAsync(void *pointer, hipStream_t stream);
hipError_t hipFreeHost(void *pointer);
hipError_t hipHostFree(void *pointer);
hipError_t hipHostRegister(void *pointer, size_t bytes, unsigned flags);
hipError_t hipHostUnregister(void *pointer);
hipError_t hipHostGetDevicePointer(void **pointer, void *host_pointer, unsigned flags);
hipError_t hipHostGetFlags(unsigned *flags, void *pointer);
hipError_t hipPointerGetAttributes(hipPointerAttribute_t *attributes, const void *pointer);
hipError_t hipMemGetInfo(size_t *free_bytes, size_t *total_bytes);
hipError_t hipMemAdvise(const void *pointer, size_t bytes, hipMemoryAdvise advice, int device);
hipError_t hipMemPrefetchAsync(const void *pointer, size_t bytes, int device, hipStream_t = 0);

// Copies and fills. Each has an `Async` twin that takes a stream last.
#define __HIPSPV_TRANSFER(name, ...)                                                               \
  hipError_t name(__VA_ARGS__);                                                                    \
  hipError_t name##Async(__VA_ARGS__, hipStream_t stream = 0)
__HIPSPV_TRANSFER(hipMemcpy, void *to, const void *from, size_t bytes, hipMemcpyKind kind);
__HIPSPV_TRANSFER(hipMemcpyHtoD, hipDeviceptr_t to, const void *from, size_t bytes);
__HIPSPV_TRANSFER(hipMemcpyDtoH, void *to, hipDeviceptr_t from, size_t bytes);
__HIPSPV_TRANSFER(hipMemcpyDtoD, hipDeviceptr_t to, hipDeviceptr_t from, size_t bytes);
__HIPSPV_TRANSFER(hipMemcpyPeer, void *to, int to_device, const void *from, int from_device,
                  size_t bytes);
__HIPSPV_TRANSFER(hipMemcpy2D, void *to, size_t to_pitch, const void *from, size_t from_pitch,
                  size_t width, size_t height, hipMemcpyKind kind);
__HIPSPV_TRANSFER(hipMemcpyToSymbol, const void *symbol, const void *from, size_t bytes,
                  size_t offset = 0, hipMemcpyKind kind = hipMemcpyHostToDevice);
__HIPSPV_TRANSFER(hipMemcpyFromSymbol, void *to, const void *symbol, size_t bytes,
                  size_t offset = 0, hipMemcpyKind kind = hipMemcpyDeviceToHost);
__HIPSPV_TRANSFER(hipMemset, void *to, int byte, size_t bytes);
__HIPSPV_TRANSFER(hipMemsetD8, hipDeviceptr_t to, unsigned char value, size_t count);
__HIPSPV_TRANSFER(hipMemsetD16, hipDeviceptr_t to, unsigned short value, size_t count);
__HIPSPV_TRANSFER(hipMemsetD32, hipDeviceptr_t to, int value, size_t count);
__HIPSPV_TRANSFER(hipMemset2D, void *to, size_t pitch, int byte, size_t width, size_t height);
hipError_t hipMemcpyWithStream(void *to, const void *from, size_t bytes, hipMemcpyKind kind,
                               hipStream_t stream);
hipError_t hipGetSymbolAddress(void **pointer, const void *symbol);
hipError_t hipGetSymbolSize(size_t *bytes, const void *symbol);

// Kernels. Clang turns `<<<>>>` into calls to the first two.
hipError_t __hipPushCallConfiguration(dim3 grid, dim3 block, size_t shared_bytes = 0,
                                      hipStream_t stream = 0);
hipError_t hipLaunchKernel(const void *kernel, dim3 grid, dim3 block, void **arguments,
                           size_t shared_bytes = 0, hipStream_t stream = 0);
hipError_t hipLaunchCooperativeKernel(const void *kernel, dim3 grid, dim3 block, void **arguments,
                                      unsigned shared_bytes, hipStream_t stream);
hipError_t hipFuncGetAttributes(hipFuncAttributes *attributes, const void *kernel);
hipError_t hipFuncSetAttribute(const void *kernel, hipFuncAttribute attribute, int value);
hipError_t hipFuncSetCacheConfig(const void *kernel, hipFuncCache_t config);
hipError_t hipOccupancyMaxActiveBlocksPerMultiprocessor(int *blocks, const void *kernel,
                                                        int block_size, size_t shared_bytes);
hipError_t hipOccupancyMaxPotentialBlockSize(int *grid_size, int *block_size, const void *kernel,
                                             size_t shared_bytes = 0, int block_size_limit = 0);

// Modules
hipError_t hipModuleLoad(hipModule_t *module, const char *path);
hipError_t hipModuleLoadData(hipModule_t *module, const void *image);
hipError_t hipModuleUnload(hipModule_t module);
hipError_t hipModuleGetFunction(hipFunction_t *kernel, hipModule_t module, const char *name);
hipError_t hipModuleGetGlobal(hipDeviceptr_t *pointer, size_t *bytes, hipModule_t module,
                              const char *name);
hipError_t hipModuleLaunchKernel(hipFunction_t kernel, unsigned grid_x, unsigned grid_y,
                                 unsigned grid_z, unsigned block_x, unsigned block_y,
                                 unsigned block_z, unsigned shared_bytes, hipStream_t stream,
                                 void **arguments, void **extra);

// Graphs, by stream capture
hipError_t hipStreamBeginCapture(hipStream_t stream, hipStreamCaptureMode mode);
hipError_t hipStreamEndCapture(hipStream_t stream, hipGraph_t *graph);
hipError_t hipGraphInstantiate(hipGraphExec_t *executable, hipGraph_t graph,
                               hipGraphNode_t *failed_node, char *log, size_t log_capacity);
hipError_t hipGraphLaunch(hipGraphExec_t executable, hipStream_t stream);
hipError_t hipGraphExecDestroy(hipGraphExec_t executable);
hipError_t hipGraphDestroy(hipGraph_t graph);

} // extern "C"
#pragma GCC visibility pop

#include <hipspv/api/typed.h>
