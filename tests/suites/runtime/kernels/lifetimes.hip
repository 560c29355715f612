#include <hip/hip_runtime.h>
#include <initializer_list>

#include "check.h"

#define REFUSED(call) CHECK((call) != hipSuccess)

__device__ int level = 3;
__device__ int zeroed[2];
__device__ int *to_level = &level;

// Stores how often it has run, and the sum of the variables before it changes them.
__global__ void advance(int *out) {
  static int runs;
  out[0] = ++runs;
  out[1] = *to_level + zeroed[1];
  level += 10;
  zeroed[1] += 100;
  to_level = zeroed;
}

__global__ void give_up() { abort(); }

static int refuse(hipStream_t stream, hipEvent_t event) {
  hipEvent_t live;
  float milliseconds;
  OK(hipEventCreate(&live));
  OK(hipEventRecord(live));
  REFUSED(hipStreamSynchronize(stream));
  REFUSED(hipStreamQuery(stream));
  REFUSED(hipEventRecord(live, stream));
  REFUSED(hipStreamWaitEvent(stream, live));
  REFUSED(hipStreamDestroy(stream));
  (void)hipGetLastError();
  give_up<<<1, 1, 0, stream>>>();
  REFUSED(hipGetLastError());

  REFUSED(hipEventRecord(event));
  REFUSED(hipEventQuery(event));
  REFUSED(hipEventSynchronize(event));
  REFUSED(hipEventElapsedTime(&milliseconds, event, live));
  REFUSED(hipStreamWaitEvent(0, event));
  REFUSED(hipEventDestroy(event));
  OK(hipEventDestroy(live));
  return 0;
}

extern "C" int use_destroyed_handles() {
  hipStream_t stream;
  hipEvent_t event;
  OK(hipStreamCreate(&stream));
  OK(hipEventCreate(&event));
  OK(hipEventRecord(event, stream));
  OK(hipStreamDestroy(stream));
  OK(hipEventDestroy(event));
  return refuse(stream, event);
}

extern "C" int create_stream(void **stream) {
  return hipStreamCreate(reinterpret_cast<hipStream_t *>(stream));
}

// `out` has two elements, and is Rust's.
extern "C" int reset_device(int *out) {
  for (int round = 0; round < 2; ++round) {
    hipStream_t stream;
    hipEvent_t event;
    int *memory, *pinned, seen[2];
    advance<<<1, 1>>>(out);
    OK(hipMemcpy(seen, out, sizeof seen, hipMemcpyDeviceToHost));
    // ROCm gives no way to reach a function's static variable, so that one keeps its value.
    CHECK(seen[0] == (is_amd() ? round + 1 : 1) && seen[1] == 3);
    OK(hipStreamCreate(&stream));
    OK(hipEventCreate(&event));
    OK(hipMalloc(&memory, 64));
    OK(hipHostMalloc(&pinned, 64));
    give_up<<<1, 1, 0, stream>>>();
    REFUSED(hipSetDevice(-1));

    OK(hipDeviceReset());
    OK(hipGetLastError());
    OK(hipDeviceSynchronize());
    for (int *freed : {memory, pinned}) {
      hipPointerAttribute_t attributes;
      CHECK(hipPointerGetAttributes(&attributes, freed) != hipSuccess ||
            attributes.type == hipMemoryTypeUnregistered);
    }
    if (int line = refuse(stream, event)) return line;
  }
  return 0;
}
