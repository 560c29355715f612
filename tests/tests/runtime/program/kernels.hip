#include <hip/hip_runtime.h>

__device__ unsigned step = 1;

extern "C" __global__ void add(char sign, const unsigned *x, unsigned *y) {
  y[threadIdx.x] += sign * step * x[threadIdx.x];
}

extern "C" __global__ void spin(unsigned *out) {
  for (volatile int i = 0; i < 30000000; i = i + 1) {}
  printf("finished %u\n", *out);
}

extern "C" int host_device_count() {
  int count = -1;
  hipGetDeviceCount(&count);
  return count;
}

extern "C" const char *no_device_reason() { return hipGetErrorString(hipErrorNoDevice); }

extern "C" int launch_from_host(unsigned *y) {
  add<<<1, 2>>>(1, y, y);
  void *unused;
  return hipMallocPitch(&unused, nullptr, 1, 1);
}

// Leaves a stream, an event and two allocations behind.
extern "C" int leak_and_reset() {
  hipStream_t stream;
  hipEvent_t event;
  void *freed, *leaked, *pinned;
  return hipMalloc(&freed, 1) | hipMalloc(&leaked, 2) | hipHostMalloc(&pinned, 3) |
         hipStreamCreateWithFlags(&stream, 0) | hipEventCreateWithFlags(&event, 0) |
         hipFree(freed) | hipDeviceReset() | (hipEventQuery(event) == hipSuccess);
}

extern "C" int host_synchronize() { return hipDeviceSynchronize(); }

extern "C" long long free_memory() {
  size_t free = 0, total;
  return hipMemGetInfo(&free, &total) == hipSuccess ? free : 0;
}
