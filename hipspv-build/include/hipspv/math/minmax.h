// `min` and `max`, for any two types that compare. Floating point follows `fmin` and `fmax`.
//
// With two type parameters they are less specialised than `std::min` or a source's own template,
// so those win wherever they are visible.
#pragma once

namespace __hipspv {
template <class Type> __HIPSPV_BOTH Type decay(Type);
}

#define __HIPSPV_EXTREME(name, keeps_second)                                                       \
  namespace __hipspv {                                                                             \
  template <class Type> __HIPSPV_BOTH constexpr Type name##_of(Type a, Type b) {                   \
    return keeps_second ? b : a;                                                                   \
  }                                                                                                \
  __HIPSPV_BOTH constexpr float name##_of(float a, float b) { return __builtin_f##name##f(a, b); } \
  __HIPSPV_BOTH constexpr double name##_of(double a, double b) { return __builtin_f##name(a, b); } \
  }                                                                                                \
  template <class First, class Second>                                                             \
  __HIPSPV_BOTH constexpr auto name(First a, Second b)->decltype(__hipspv::decay(a < b ? a : b)) { \
    using Common = decltype(__hipspv::decay(a < b ? a : b));                                       \
    return __hipspv::name##_of(Common(a), Common(b));                                              \
  }                                                                                                \
  __HIPSPV_REPLACEABLE __HIPSPV_BOTH unsigned u##name(unsigned a, unsigned b) {                    \
    return name(a, b);                                                                             \
  }                                                                                                \
  __HIPSPV_REPLACEABLE __HIPSPV_BOTH long long ll##name(long long a, long long b) {                \
    return name(a, b);                                                                             \
  }                                                                                                \
  __HIPSPV_REPLACEABLE __HIPSPV_BOTH __hipspv::u64 ull##name(__hipspv::u64 a, __hipspv::u64 b) {   \
    return name(a, b);                                                                             \
  }

__HIPSPV_EXTREME(min, b < a)
__HIPSPV_EXTREME(max, a < b)
