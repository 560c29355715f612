// The lowest layer for AMD GPUs: clang's builtins and ROCm's device libraries.
#pragma once

#define __HIPSPV_AMDGCN 1

// amdgcnspirv learns its wave size when it is loaded, and leaves this undefined.
#if defined(__HIPSPV_WAVE64__)
#define __HIPSPV_WARP_SIZE 64
#elif defined(__HIPSPV_WAVE32__)
#define __HIPSPV_WARP_SIZE 32
#endif

// The symbol of a maths library function: here, one of ocml's.
#define __HIPSPV_LIBRARY(name, type) __ocml_##name##_##type
#define __HIPSPV_IMPORT extern "C" __device__ __attribute__((const, nothrow))

__HIPSPV_IMPORT size_t __ockl_get_num_groups(unsigned axis);

namespace __hipspv {

#define __HIPSPV_ALONG(axis, builtin)                                                              \
  (axis == 0 ? builtin##_x() : axis == 1 ? builtin##_y() : builtin##_z())
__HIPSPV_DEVICE u32 thread_index(int axis) {
  return __HIPSPV_ALONG(axis, __builtin_amdgcn_workitem_id);
}
__HIPSPV_DEVICE u32 block_index(int axis) {
  return __HIPSPV_ALONG(axis, __builtin_amdgcn_workgroup_id);
}
__HIPSPV_DEVICE u32 block_size(int axis) {
  return __HIPSPV_ALONG(axis, __builtin_amdgcn_workgroup_size);
}
__HIPSPV_DEVICE u32 grid_size(int axis) { return __ockl_get_num_groups(axis); }

__HIPSPV_DEVICE void block_barrier() {
  __builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup");
  __builtin_amdgcn_s_barrier();
  __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup");
}
__HIPSPV_DEVICE void warp_barrier() {
  __builtin_amdgcn_fence(__ATOMIC_RELEASE, "wavefront");
  __builtin_amdgcn_wave_barrier();
  __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "wavefront");
}
template <scope Scope> __HIPSPV_DEVICE void fence() {
  if (Scope == scope::block) __builtin_amdgcn_fence(__ATOMIC_SEQ_CST, "workgroup");
  else if (Scope == scope::device) __builtin_amdgcn_fence(__ATOMIC_SEQ_CST, "agent");
  else __builtin_amdgcn_fence(__ATOMIC_SEQ_CST, "");
}

__HIPSPV_DEVICE u32 lane() {
  u32 low = __builtin_amdgcn_mbcnt_lo(~0u, 0);
  return __builtin_amdgcn_wavefrontsize() == 32 ? low : __builtin_amdgcn_mbcnt_hi(~0u, low);
}
__HIPSPV_DEVICE u32 shuffle_word(u32 word, u32 source) {
#if __HIPSPV_WARP_SIZE == 64 && (defined(__GFX10__) || defined(__GFX11__))
  // On these GPUs a permutation stays within each half of a wave.
  u32 theirs = word;
  for (u32 each = 0; each < 64; ++each) {
    u32 offered = __builtin_amdgcn_readlane(word, each);
    if (each == source) theirs = offered;
  }
  return theirs;
#else
  return __builtin_amdgcn_ds_bpermute(source * 4, word);
#endif
}
__HIPSPV_DEVICE u64 ballot(bool vote) { return __builtin_amdgcn_ballot_w64(vote); }

__HIPSPV_DEVICE u64 multiply_high(u64 a, u64 b) { return (unsigned __int128)a * b >> 64; }

} // namespace __hipspv
