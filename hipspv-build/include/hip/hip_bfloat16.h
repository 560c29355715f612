// `hip_bfloat16`, the older bfloat16 type that ROCm's libraries use.
#pragma once

#include <hip/hip_runtime.h>
#include <hipspv/narrow/formats.h>

struct hip_bfloat16 {
  uint16_t data;

  enum truncate_t { truncate };

  hip_bfloat16() = default;
  __HIPSPV_BOTH explicit hip_bfloat16(float x) : data(__hipspv::bfloat16::narrow(x)) {}
  __HIPSPV_BOTH explicit hip_bfloat16(float x, truncate_t)
      : data(__hipspv::to_narrow<__hipspv::rounding::rz, __hipspv::bfloat16>(x)) {}
  static __HIPSPV_BOTH hip_bfloat16 round_to_bfloat16(float x) { return hip_bfloat16(x); }

  __HIPSPV_BOTH hip_bfloat16 &operator=(float x) { return *this = hip_bfloat16(x); }
  __HIPSPV_BOTH operator float() const { return __hipspv::bfloat16::widen(data); }
};

#define __HIPSPV_OLD_BFLOAT16(op)                                                                  \
  __HIPSPV_BOTH hip_bfloat16 operator op(hip_bfloat16 a, hip_bfloat16 b) {                         \
    return hip_bfloat16(float(a) op float(b));                                                     \
  }                                                                                                \
  __HIPSPV_BOTH hip_bfloat16 &operator op##=(hip_bfloat16 &a, hip_bfloat16 b) { return a = a op b; }
__HIPSPV_OLD_BFLOAT16(+)
__HIPSPV_OLD_BFLOAT16(-)
__HIPSPV_OLD_BFLOAT16(*)
__HIPSPV_OLD_BFLOAT16(/)
__HIPSPV_BOTH hip_bfloat16 operator-(hip_bfloat16 a) { return hip_bfloat16(-float(a)); }
