// For host functions that return zero, or the line of the first check that fails.
#pragma once

#define CHECK(condition) if (!(condition)) return __LINE__
#define OK(call) CHECK((call) == hipSuccess)

inline bool is_amd() {
  hipDeviceProp_t device = {};
  return hipGetDeviceProperties(&device, 0) == hipSuccess && device.gcnArchName[0] == 'g';
}
