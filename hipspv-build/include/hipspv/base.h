// Qualifiers, fixed-width integers and the few type traits that the other headers need.
//
// Nothing here reaches the C or C++ library, so that device code needs no sysroot.
#pragma once

#include <hip/hip_common.h>

// For SPIR-V, clang makes `size_t` and its kin a `long`, which a Windows host makes 32 bits wide.
// Arguments and mangled names must agree with the host's, so they get its types instead.
#if __SIZEOF_SIZE_T__ < __SIZEOF_POINTER__
#include <hipspv/target/spirv_windows.h>
#endif
#include <stddef.h>

#define __host__ __attribute__((host))
#define __device__ __attribute__((device))
#define __shared__ __attribute__((shared))
#define __constant__ __attribute__((constant))
#define __forceinline__ inline __attribute__((always_inline))
#define __align__(bytes) __attribute__((aligned(bytes)))

// For SPIR-V, clang puts a kernel's calling convention in its type, so that no ordinary pointer can
// hold it, unless the declaration names a convention. One that the target lacks means the default,
// and the kernel is still emitted as a kernel.
#if __HIPSPV_ON_DEVICE && defined(__SPIRV__) && !defined(__AMDGCN__)
#define __global__                                                                                 \
  _Pragma("clang diagnostic push") _Pragma("clang diagnostic ignored \"-Wignored-attributes\"")    \
  __attribute__((global, pascal)) _Pragma("clang diagnostic pop")
#else
#define __global__ __attribute__((global))
#endif

// __launch_bounds__(most threads in a block[, fewest waves on an execution unit])
#define __launch_bounds__(...)                                                                     \
  __HIPSPV_FOURTH(__VA_ARGS__, __HIPSPV_BOUNDS_2, __HIPSPV_BOUNDS_2, __HIPSPV_BOUNDS_1, )(__VA_ARGS__)
#define __HIPSPV_FOURTH(first, second, third, fourth, ...) fourth
#define __HIPSPV_BOUNDS_1(threads) __attribute__((amdgpu_flat_work_group_size(1, threads)))
#define __HIPSPV_BOUNDS_2(threads, waves, ...)                                                     \
  __HIPSPV_BOUNDS_1(threads) __attribute__((amdgpu_waves_per_eu(waves)))

#define __HIPSPV_DEVICE __device__ __forceinline__
#define __HIPSPV_BOTH __host__ __device__ __forceinline__
// The device overload of a C library function. Internal linkage keeps it apart from the host's.
#define __HIPSPV_LIBC static __HIPSPV_DEVICE
// Marks a function that CUDA sources often define for older GPUs. As a template, it gives way to
// their definition instead of clashing with it.
#define __HIPSPV_REPLACEABLE template <class = void>

typedef __INT8_TYPE__ int8_t;
typedef __INT16_TYPE__ int16_t;
typedef __INT32_TYPE__ int32_t;
typedef __INT64_TYPE__ int64_t;
typedef __INTPTR_TYPE__ intptr_t;
typedef __UINT8_TYPE__ uint8_t;
typedef __UINT16_TYPE__ uint16_t;
typedef __UINT32_TYPE__ uint32_t;
typedef __UINT64_TYPE__ uint64_t;
typedef __UINTPTR_TYPE__ uintptr_t;

namespace __hipspv {

using u16 = unsigned short;
using u32 = unsigned;
using u64 = unsigned long long;
using i64 = long long;

template <bool Condition, class Type> struct enable_if {};
template <class Type> struct enable_if<true, Type> { using type = Type; };
/// `Type`, or no candidate at all unless `Condition` holds.
template <bool Condition, class Type = int> using when = typename enable_if<Condition, Type>::type;
/// `Type`, for a parameter that takes no part in deduction.
template <class Type> using same = when<sizeof(Type) != 0, Type>;

template <size_t Bytes> struct unsigned_of;
template <> struct unsigned_of<2> { using type = u16; };
template <> struct unsigned_of<4> { using type = u32; };
template <> struct unsigned_of<8> { using type = u64; };
/// The unsigned integer as wide as `Type`.
template <class Type> using bits_of = typename unsigned_of<sizeof(Type)>::type;

template <class To, class From> __HIPSPV_BOTH constexpr To bit_cast(From from) {
  return __builtin_bit_cast(To, from);
}
template <class Type> __HIPSPV_BOTH constexpr bits_of<Type> to_bits(Type value) {
  return bit_cast<bits_of<Type>>(value);
}
template <class Real> __HIPSPV_BOTH constexpr bool sign_of(Real value) {
  return to_bits(value) >> (8 * sizeof(Real) - 1);
}

constexpr float infinity = __builtin_inff();
constexpr float not_a_number = __builtin_nanf("");

/// Which threads an atomic operation or a fence concerns.
enum class scope {
  block = __MEMORY_SCOPE_WRKGRP,
  device = __MEMORY_SCOPE_DEVICE,
  system = __MEMORY_SCOPE_SYSTEM,
};

} // namespace __hipspv

// The lowest layer. The host pass parses device code without emitting it, and takes the SPIR-V
// layer because that one needs no target builtins.
#if __HIPSPV_ON_DEVICE && defined(__AMDGCN__)
#include <hipspv/target/amdgcn.h>
#else
#include <hipspv/target/spirv.h>
#endif
