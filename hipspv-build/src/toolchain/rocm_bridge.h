// ROCm 5.2's headers call __atomic_work_item_fence, which lives in a device library that newer
// clangs no longer link. They declare it with types of their own, so it is defined under
// another name.
#pragma once
#pragma clang system_header
#pragma redefine_extname __atomic_work_item_fence __hipspv_work_item_fence

#ifdef __HIP_DEVICE_COMPILE__
// The builtin takes only constants.
template <int order>
__attribute__((device, always_inline)) inline void __hipspv_fence_in(int scope) {
  switch (scope) {
  case __OPENCL_MEMORY_SCOPE_WORK_ITEM: return;
  case __OPENCL_MEMORY_SCOPE_SUB_GROUP: return __builtin_amdgcn_fence(order, "wavefront");
  case __OPENCL_MEMORY_SCOPE_WORK_GROUP: return __builtin_amdgcn_fence(order, "workgroup");
  case __OPENCL_MEMORY_SCOPE_DEVICE: return __builtin_amdgcn_fence(order, "agent");
  default: return __builtin_amdgcn_fence(order, "");
  }
}

extern "C" __attribute__((device, always_inline)) inline void
__hipspv_work_item_fence(unsigned, int order, int scope) {
  switch (order) {
  case __ATOMIC_RELAXED: return;
  case __ATOMIC_ACQUIRE: return __hipspv_fence_in<__ATOMIC_ACQUIRE>(scope);
  case __ATOMIC_RELEASE: return __hipspv_fence_in<__ATOMIC_RELEASE>(scope);
  case __ATOMIC_ACQ_REL: return __hipspv_fence_in<__ATOMIC_ACQ_REL>(scope);
  default: return __hipspv_fence_in<__ATOMIC_SEQ_CST>(scope);
  }
}
#endif
