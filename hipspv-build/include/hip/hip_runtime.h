// The HIP language and its runtime API.
#pragma once

#include <hip/hip_runtime_api.h>
#include <hip/hip_vector_types.h>
#include <hipspv/assert.h>
#include <hipspv/atomics.h>
#include <hipspv/barriers.h>
#include <hipspv/indices.h>
#include <hipspv/integer.h>
#include <hipspv/warp.h>

// Programs written against ROCm use these without including them.
#ifdef __HIPSPV_HOSTED__
#include <array>
#include <cstdint>
#include <cstdio>
#include <cstring>
#include <float.h>
#include <limits.h>
#include <limits>
#include <stdio.h>
#include <string.h>
#include <type_traits>
#include <utility>
#endif

typedef unsigned int uint;
typedef unsigned short ushort;

#define HIP_KERNEL_NAME(...) __VA_ARGS__
#define HIP_DYNAMIC_SHARED(type, name) extern __shared__ type name[];
#define hipLaunchKernelGGL(kernel, ...) __HIPSPV_LAUNCH((kernel), __VA_ARGS__)
#define __HIPSPV_LAUNCH(kernel, grid, block, shared_bytes, stream, ...)                            \
  do {                                                                                             \
    kernel<<<(grid), (block), (shared_bytes), (stream)>>>(__VA_ARGS__);                            \
  } while (0)

/// Reads memory that does not change while the kernel runs.
template <class Value> __HIPSPV_DEVICE Value __ldg(const Value *address) { return *address; }

#if defined(__HIPSPV_AMDGCN) || !__HIPSPV_ON_DEVICE
__HIPSPV_LIBC long long clock() { return __builtin_readcyclecounter(); }
__HIPSPV_LIBC long long clock64() { return __builtin_readcyclecounter(); }
__HIPSPV_LIBC long long wall_clock64() { return __builtin_readsteadycounter(); }
#else
#define __HIPSPV_NO_CLOCK                                                                          \
  __device__ __attribute__((unavailable("SPIR-V devices have no clock; AMD targets do")))
__HIPSPV_NO_CLOCK long long clock();
__HIPSPV_NO_CLOCK long long clock64();
__HIPSPV_NO_CLOCK long long wall_clock64();
#endif
