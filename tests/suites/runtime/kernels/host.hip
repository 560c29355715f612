#include <hip/hip_runtime.h>

#include "check.h"

__device__ int table[4] = {1, 2, 3, 4};

__global__ void scale(int factor, int *values) { values[threadIdx.x] *= factor; }

// How many turns of a loop take one thread some milliseconds. A CPU runs one block at a time.
extern "C" int delay() {
  hipDeviceProp_t device = {};
  (void)hipGetDeviceProperties(&device, 0);
  return device.maxBlocksPerMultiProcessor == 1 && !is_amd() ? 20000000 : 20000;
}

__global__ void store_slowly(int turns, int value, int *out) {
  for (volatile int turn = 0; turn < turns;) turn = turn + 1;
  *out = value;
}

__global__ void double_table() { table[threadIdx.x] *= 2; }

extern "C" int scale_on(void *stream, int n, int factor, int *values) {
  hipLaunchKernelGGL(scale, 1, n, 0, static_cast<hipStream_t>(stream), factor, values);
  OK(hipGetLastError());
  return 0;
}

extern "C" int allocate_sevens(int n, int **out) {
  OK(hipMalloc(out, n * sizeof(int)));
  OK(hipMemsetD32(*out, 7, n));
  return 0;
}

// Expects Rust to have stored 10 in `table[0]`.
extern "C" int use_variable() {
  int value = 50, all[4];
  OK(hipMemcpyToSymbol(HIP_SYMBOL(table), &value, sizeof value, 3 * sizeof(int)));
  double_table<<<1, 4>>>();
  OK(hipMemcpyFromSymbol(all, HIP_SYMBOL(table), sizeof all));
  CHECK(all[0] == 20 && all[1] == 4 && all[3] == 100);
  size_t size;
  OK(hipGetSymbolSize(&size, HIP_SYMBOL(table)));
  CHECK(size == sizeof all);
  CHECK(hipMemcpyFromSymbol(all, HIP_SYMBOL(table), sizeof all, 4) != hipSuccess);
  return 0;
}

extern "C" int take_turns_with_the_null_stream() {
  hipStream_t stream;
  int *value, result = 0;
  OK(hipStreamCreate(&stream));
  OK(hipMalloc(&value, sizeof(int)));
  store_slowly<<<1, 1, 0, stream>>>(delay(), 3, value);
  scale<<<1, 1>>>(5, value);
  scale<<<1, 1, 0, stream>>>(7, value);
  OK(hipMemcpy(&result, value, sizeof result, hipMemcpyDeviceToHost));
  CHECK(result == 105);

  store_slowly<<<1, 1>>>(delay(), 2, value);
  OK(hipMemcpyWithStream(&result, value, sizeof result, hipMemcpyDeviceToHost, stream));
  CHECK(result == 2);
  OK(hipStreamDestroy(stream));
  OK(hipFree(value));
  return 0;
}

extern "C" int use_events() {
  hipStream_t first, second;
  hipEvent_t start, end;
  int *value, *pinned;
  OK(hipStreamCreateWithFlags(&first, hipStreamNonBlocking));
  OK(hipStreamCreateWithFlags(&second, hipStreamNonBlocking));
  OK(hipEventCreate(&start));
  OK(hipEventCreate(&end));
  OK(hipMalloc(&value, sizeof(int)));
  OK(hipHostMalloc(&pinned, sizeof(int)));
  for (int round = 1; round <= 2; ++round) {
    OK(hipEventRecord(start, first));
    store_slowly<<<1, 1, 0, first>>>(delay(), round, value);
    OK(hipEventRecord(end, first));
    OK(hipStreamWaitEvent(second, end));
    OK(hipMemcpyAsync(pinned, value, sizeof(int), hipMemcpyDeviceToHost, second));
    OK(hipStreamSynchronize(second));
    CHECK(*pinned == round);
    OK(hipEventSynchronize(end));
    OK(hipEventQuery(end));
    float milliseconds = 0;
    OK(hipEventElapsedTime(&milliseconds, start, end));
    CHECK(milliseconds > 0);
  }
  OK(hipEventDestroy(start));
  OK(hipEventDestroy(end));
  OK(hipHostFree(pinned));
  OK(hipFree(value));
  OK(hipStreamDestroy(first));
  OK(hipStreamDestroy(second));
  return 0;
}

extern "C" int use_memory() {
  int *managed;
  OK(hipMallocManaged(&managed, 2 * sizeof(int)));
  managed[0] = 4, managed[1] = 5;
  scale<<<1, 2>>>(3, managed);
  OK(hipDeviceSynchronize());
  CHECK(managed[0] == 12 && managed[1] == 15);
  OK(hipFree(managed));

  char *image, rows[2][3] = {{1, 2, 3}, {4, 5, 6}}, back[2][4] = {};
  size_t pitch;
  OK(hipMallocPitch(reinterpret_cast<void **>(&image), &pitch, 4, 2));
  OK(hipMemset(image, 9, 2 * pitch));
  OK(hipMemcpy2D(image, pitch, rows, 3, 3, 2, hipMemcpyHostToDevice));
  OK(hipMemcpy2D(back, 4, image, pitch, 4, 2, hipMemcpyDeviceToHost));
  CHECK(back[0][2] == 3 && back[0][3] == 9 && back[1][0] == 4 && back[1][3] == 9);
  OK(hipFree(image));
  OK(hipFree(nullptr));
  return 0;
}

extern "C" int describe(char *name, int *max_threads, int *compute_units, size_t *shared_memory) {
  int device, warp_size;
  hipDeviceProp_t properties;
  OK(hipGetDevice(&device));
  OK(hipGetDeviceProperties(&properties, device));
  OK(hipDeviceGetAttribute(&warp_size, hipDeviceAttributeWarpSize, device));
  CHECK(warp_size == properties.warpSize && warp_size >= 32);
  for (int i = 0; i < 256; ++i) name[i] = properties.name[i];
  *max_threads = properties.maxThreadsPerBlock;
  *compute_units = properties.multiProcessorCount;
  *shared_memory = properties.sharedMemPerBlock;
  return 0;
}

// What a vendor's runtime answers here is its own affair.
extern "C" int check_our_own_answers() {
  hipStream_t stream;
  int *value, host[2], grid, block;
  size_t before, after, total;
  OK(hipMemGetInfo(&before, &total));
  CHECK(before <= total);
  OK(hipMalloc(&value, sizeof(int)));
  OK(hipMemGetInfo(&after, &total));
  CHECK(after < total);

  CHECK(hipStreamBeginCapture(0, hipStreamCaptureModeGlobal) == hipErrorNotSupported);
  CHECK(hipPeekAtLastError() == hipErrorNotSupported);
  CHECK(hipGetLastError() == hipErrorNotSupported);
  OK(hipGetLastError());
  scale<<<0, 1>>>(1, value);
  CHECK(hipGetLastError() == hipErrorInvalidConfiguration);
  CHECK(hipMemcpy(host, value, sizeof host, hipMemcpyDeviceToHost) == hipErrorInvalidValue);
  CHECK(hipFree(host) == hipErrorInvalidValue);
  CHECK(hipMalloc(reinterpret_cast<void **>(host), ~size_t(0) / 4) == hipErrorOutOfMemory);
  CHECK(hipSetDevice(99) == hipErrorInvalidDevice);

  hipPointerAttribute_t attributes;
  OK(hipPointerGetAttributes(&attributes, value));
  CHECK(attributes.type == hipMemoryTypeDevice && attributes.devicePointer == value);
  OK(hipOccupancyMaxPotentialBlockSize(&grid, &block, reinterpret_cast<const void *>(scale), 0, 128));
  CHECK(block == 128 && grid > 0);

  OK(hipStreamCreate(&stream));
  store_slowly<<<1, 1, 0, stream>>>(delay(), 8, value);
  while (hipStreamQuery(stream) == hipErrorNotReady) {}
  host[0] = 0;
  OK(hipLaunchHostFunc(stream, [](void *flag) { *static_cast<int *>(flag) = 1; }, host));
  OK(hipStreamSynchronize(stream));
  CHECK(host[0] == 1);
  OK(hipStreamDestroy(stream));
  OK(hipFree(value));
  return 0;
}

// It ends only if all its blocks run at once.
__global__ void meet(unsigned *arrived) {
  if (threadIdx.x == 0) {
    atomicAdd(arrived, 1);
    while (atomicAdd(arrived, 0) < gridDim.x) {}
  }
  __syncthreads();
}

extern "C" int launch_cooperatively() {
  hipDeviceProp_t device;
  int per_unit, can_cooperate, most_blocks, most_threads, grid, block;
  OK(hipGetDeviceProperties(&device, 0));
  OK(hipDeviceGetAttribute(&can_cooperate, hipDeviceAttributeCooperativeLaunch, 0));
  OK(hipDeviceGetAttribute(&most_blocks, hipDeviceAttributeMaxBlocksPerMultiProcessor, 0));
  OK(hipDeviceGetAttribute(&most_threads, hipDeviceAttributeMaxThreadsPerMultiProcessor, 0));
  CHECK(can_cooperate && device.cooperativeLaunch);
  CHECK(most_blocks == device.maxBlocksPerMultiProcessor);
  CHECK(most_threads == device.maxThreadsPerMultiProcessor);
  OK(hipOccupancyMaxActiveBlocksPerMultiprocessor(&per_unit, meet, 64, 0));
  CHECK(per_unit > 0 && per_unit * 64 <= most_threads);
  // ROCm's limit on blocks is for blocks of the largest size, and its grid is its own estimate.
  CHECK(per_unit <= most_blocks || is_amd());
  OK(hipOccupancyMaxPotentialBlockSize(&grid, &block, meet, 0, 64));
  CHECK(block == 64 && grid > 0);
  CHECK(grid == per_unit * device.multiProcessorCount || is_amd());

  constexpr int launches = 16;
  hipStream_t streams[2];
  unsigned *counts, arrived[launches];
  OK(hipMalloc(&counts, sizeof arrived));
  OK(hipMemset(counts, 0, sizeof arrived));
  for (auto &stream : streams) OK(hipStreamCreate(&stream));
  for (int i = 0; i < launches; ++i) {
    unsigned *count = counts + i;
    void *arguments[] = {&count};
    CHECK(hipLaunchCooperativeKernel(meet, grid + 1, 64, arguments) ==
          hipErrorCooperativeLaunchTooLarge);
    OK(hipLaunchCooperativeKernel(meet, grid, 64, arguments, 0, streams[i % 2]));
  }
  for (auto stream : streams) OK(hipStreamDestroy(stream));
  OK(hipMemcpy(arrived, counts, sizeof arrived, hipMemcpyDeviceToHost));
  for (int count : arrived) CHECK(count == grid);
  OK(hipFree(counts));
  return 0;
}

// The function goes on only once the call that queued it has returned.
extern "C" int hold_a_stream_in_a_host_function() {
  struct Gate { int is_open, *value; } gate = {};
  hipStream_t stream;
  OK(hipStreamCreateWithFlags(&stream, hipStreamNonBlocking));
  OK(hipHostMalloc(&gate.value, sizeof(int)));
  store_slowly<<<1, 1, 0, stream>>>(delay(), 2, gate.value);
  auto wait_and_add = [](void *data) {
    Gate *gate = static_cast<Gate *>(data);
    while (!__atomic_load_n(&gate->is_open, __ATOMIC_ACQUIRE)) {}
    *gate->value += 1;
  };
  OK(hipLaunchHostFunc(stream, wait_and_add, &gate));
  scale<<<1, 1, 0, stream>>>(5, gate.value);
  bool is_held = hipStreamQuery(stream) == hipErrorNotReady;
  __atomic_store_n(&gate.is_open, 1, __ATOMIC_RELEASE);
  OK(hipStreamDestroy(stream));
  CHECK(is_held && *gate.value == 15);
  OK(hipHostFree(gate.value));
  return 0;
}

extern "C" int use_registered_memory() {
  int values[2] = {4, 5}, *mapped;
  hipError_t status = hipHostRegister(values, sizeof values, hipHostRegisterMapped);
  if (status == hipErrorNotSupported) return 0;
  OK(status);
  CHECK(hipHostRegister(values + 1, sizeof(int), 0) == hipErrorHostMemoryAlreadyRegistered);
  OK(hipHostGetDevicePointer(&mapped, values + 1, 0));
  scale<<<1, 1>>>(3, mapped);
  OK(hipHostUnregister(values));
  CHECK(values[0] == 4 && values[1] == 15);
  CHECK(hipHostUnregister(values) == hipErrorHostMemoryNotRegistered);
  return 0;
}
