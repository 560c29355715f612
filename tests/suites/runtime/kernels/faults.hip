#include <hip/hip_runtime.h>
#include "check.h"
__global__ void require_positive(int n, int *out) {
  assert(n > 0);
  *out = n;
}

extern "C" int launch_with(int n, int *out) {
  require_positive<<<1, 1>>>(n, out);
  return hipDeviceSynchronize();
}

// Each `way` but zero fails with a message of its own.
__global__ void fail_in(int way) {
  assert(way != 1);
  assert(way != 2);
}

__global__ void shake_hands(int *flags, int own) {
  assert(own < 2);
  atomicExch(flags + own, 1);
  while (!atomicAdd(flags + 1 - own, 0)) {}
}

extern "C" void fail_on_the_null_stream() { fail_in<<<1, 1>>>(1); }

extern "C" int fail_on_one_of_two_streams(int *out) {
  hipStream_t bad, good;
  hipEvent_t end;
  int value;
  OK(hipStreamCreate(&bad));
  OK(hipStreamCreate(&good));
  OK(hipEventCreate(&end));
  auto launch = [&] {
    fail_in<<<1, 1, 0, bad>>>(1);
    fail_in<<<1, 1, 0, good>>>(0);
    return hipStreamSynchronize(good);
  };
  auto poll = [](auto query) {
    hipError_t status;
    while ((status = query()) == hipErrorNotReady) {}
    return status;
  };
  OK(launch());
  CHECK(hipStreamSynchronize(bad) == hipErrorAssert);
  OK(launch());
  CHECK(poll([&] { return hipStreamQuery(bad); }) == hipErrorAssert);
  OK(launch());
  OK(hipEventRecord(end, good));
  OK(hipEventSynchronize(end));
  OK(hipEventRecord(end, bad));
  CHECK(poll([&] { return hipEventQuery(end); }) == hipErrorAssert);
  OK(launch());
  CHECK(hipMemcpyDtoH(&value, out, sizeof value) == hipErrorAssert);
  OK(launch());
  CHECK(hipStreamDestroy(bad) == hipErrorAssert);
  OK(hipDeviceSynchronize());
  OK(hipStreamDestroy(good));
  OK(hipEventDestroy(end));
  return 0;
}
