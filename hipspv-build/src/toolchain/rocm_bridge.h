// ROCm 5.2's headers call __atomic_work_item_fence, which lives in a device library that newer
// clangs no longer link. They declare it with types of their own, so it is defined under
// another name.
#pragma once
#pragma clang system_header
#pragma redefine_extname __atomic_work_item_fence __hipspv_work_item_fence

#ifdef __HIP_DEVICE_COMPILE__
// The builtin takes only literals.
#define __HIPSPV_FENCE_CASE(order)                                                          \
  case order:                                                                               \
    switch (scope) {                                                                        \
    case __OPENCL_MEMORY_SCOPE_WORK_ITEM: return;                                           \
    case __OPENCL_MEMORY_SCOPE_SUB_GROUP: return __builtin_amdgcn_fence(order, "wavefront"); \
    case __OPENCL_MEMORY_SCOPE_WORK_GROUP: return __builtin_amdgcn_fence(order, "workgroup"); \
    case __OPENCL_MEMORY_SCOPE_DEVICE: return __builtin_amdgcn_fence(order, "agent");       \
    default: return __builtin_amdgcn_fence(order, "");                                      \
    }

extern "C" __attribute__((device, always_inline)) inline void
__hipspv_work_item_fence(unsigned, int order, int scope) {
  switch (order) {
    __HIPSPV_FENCE_CASE(__ATOMIC_ACQUIRE)
    __HIPSPV_FENCE_CASE(__ATOMIC_RELEASE)
    __HIPSPV_FENCE_CASE(__ATOMIC_ACQ_REL)
    __HIPSPV_FENCE_CASE(__ATOMIC_SEQ_CST)
  }
}

#undef __HIPSPV_FENCE_CASE
#endif
