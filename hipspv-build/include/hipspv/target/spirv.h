// The lowest layer for SPIR-V. LLVM's backend and the translator both turn a call to a `__spirv_`
// name into the instruction of that name.
#pragma once

#define __HIPSPV_WARP_SIZE 32

// The symbol of a maths library function: here, an instruction of the OpenCL.std set.
#define __HIPSPV_LIBRARY(name, type) __spirv_ocl_##name
#define __HIPSPV_IMPORT __device__ __attribute__((const, nothrow))

// Lowering reads these from the built-in variables of those names. They have 32 bits here, because
// the optimiser would otherwise do all sums of indices in 64, which halves a CPU's vectors.
__HIPSPV_IMPORT unsigned __hipspv_BuiltInLocalInvocationId(int axis);
__HIPSPV_IMPORT unsigned __hipspv_BuiltInWorkgroupId(int axis);
__HIPSPV_IMPORT unsigned __hipspv_BuiltInWorkgroupSize(int axis);
__HIPSPV_IMPORT unsigned __hipspv_BuiltInNumWorkgroups(int axis);

__HIPSPV_IMPORT unsigned long long __spirv_ocl_u_mul_hi(unsigned long long, unsigned long long);
__device__ void __spirv_ControlBarrier(int execution, int memory, int semantics) noexcept;
__device__ void __spirv_MemoryBarrier(int memory, int semantics) noexcept;
__device__ unsigned __spirv_GroupNonUniformShuffle(int, unsigned value, unsigned lane) noexcept;
typedef unsigned __hipspv_ballot __attribute__((ext_vector_type(4)));
__device__ __hipspv_ballot __spirv_GroupNonUniformBallot(int, bool vote) noexcept;

// Before clang 23, the backend makes plain loads and stores of atomic ones. The call to a function
// that nothing defines sends the module to be repaired, which keeps them atomic and drops the call.
#if __HIPSPV_ON_DEVICE && __clang_major__ < 23
extern "C" __host__ __device__ void __hipspv_atomic_access() noexcept;
#define __atomic_load(...) (__hipspv_atomic_access(), __atomic_load(__VA_ARGS__))
#define __atomic_load_n(...) (__hipspv_atomic_access(), __atomic_load_n(__VA_ARGS__))
#define __atomic_store(...) (__hipspv_atomic_access(), __atomic_store(__VA_ARGS__))
#define __atomic_store_n(...) (__hipspv_atomic_access(), __atomic_store_n(__VA_ARGS__))
#define __atomic_clear(...) (__hipspv_atomic_access(), __atomic_clear(__VA_ARGS__))
#define __c11_atomic_load(...) (__hipspv_atomic_access(), __c11_atomic_load(__VA_ARGS__))
#define __c11_atomic_store(...) (__hipspv_atomic_access(), __c11_atomic_store(__VA_ARGS__))
#define __hip_atomic_load(...) (__hipspv_atomic_access(), __hip_atomic_load(__VA_ARGS__))
#define __hip_atomic_store(...) (__hipspv_atomic_access(), __hip_atomic_store(__VA_ARGS__))
#define __scoped_atomic_load(...) (__hipspv_atomic_access(), __scoped_atomic_load(__VA_ARGS__))
#define __scoped_atomic_load_n(...) (__hipspv_atomic_access(), __scoped_atomic_load_n(__VA_ARGS__))
#define __scoped_atomic_store(...) (__hipspv_atomic_access(), __scoped_atomic_store(__VA_ARGS__))
#define __scoped_atomic_store_n(...) (__hipspv_atomic_access(), __scoped_atomic_store_n(__VA_ARGS__))
#define __sync_lock_release(...) (__hipspv_atomic_access(), __sync_lock_release(__VA_ARGS__))
#endif

namespace __hipspv {
namespace spirv {
enum : int { cross_device = 0, device = 1, workgroup = 2, subgroup = 3 };
/// Sequentially consistent, for shared and global memory.
enum : int { all_memory = 0x10 | 0x100 | 0x200 };
} // namespace spirv

__HIPSPV_DEVICE u32 thread_index(int axis) { return __hipspv_BuiltInLocalInvocationId(axis); }
__HIPSPV_DEVICE u32 block_index(int axis) { return __hipspv_BuiltInWorkgroupId(axis); }
__HIPSPV_DEVICE u32 block_size(int axis) { return __hipspv_BuiltInWorkgroupSize(axis); }
__HIPSPV_DEVICE u32 grid_size(int axis) { return __hipspv_BuiltInNumWorkgroups(axis); }

__HIPSPV_DEVICE void block_barrier() {
  __spirv_ControlBarrier(spirv::workgroup, spirv::workgroup, spirv::all_memory);
}
__HIPSPV_DEVICE void warp_barrier() {
  __spirv_ControlBarrier(spirv::subgroup, spirv::subgroup, spirv::all_memory);
}
template <scope Scope> __HIPSPV_DEVICE void fence() {
  constexpr int memory = Scope == scope::block    ? spirv::workgroup
                         : Scope == scope::device ? spirv::device
                                                  : spirv::cross_device;
  __spirv_MemoryBarrier(memory, spirv::all_memory);
}

// Lowering numbers the threads of a kernel with warp operations by their subgroups, so that this is
// also the place in the subgroup.
__HIPSPV_DEVICE u32 lane() {
  u32 row = thread_index(2) * block_size(1) + thread_index(1);
  return (row * block_size(0) + thread_index(0)) % __HIPSPV_WARP_SIZE;
}
__HIPSPV_DEVICE u32 shuffle_word(u32 word, u32 source) {
  return __spirv_GroupNonUniformShuffle(spirv::subgroup, word, source);
}
__HIPSPV_DEVICE u64 ballot(bool vote) {
  return __spirv_GroupNonUniformBallot(spirv::subgroup, vote).x;
}

__HIPSPV_DEVICE u64 multiply_high(u64 a, u64 b) { return __spirv_ocl_u_mul_hi(a, b); }

} // namespace __hipspv
