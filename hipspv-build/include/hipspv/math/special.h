// Inverse and scaled error functions, the normal distribution, and Bessel functions.
#pragma once

#ifdef __HIPSPV_AMDGCN
#define __HIPSPV_SPECIAL(name, symbol)                                                             \
  __HIPSPV_DECLARE(symbol, __HIPSPV_X)                                                             \
  __HIPSPV_UNARY(name, __HIPSPV_LIBRARY(symbol, f32), __HIPSPV_LIBRARY(symbol, f64))
#else
#include <hipspv/target/spirv_special.h>
#define __HIPSPV_SPECIAL(name, symbol)                                                             \
  __HIPSPV_UNARY(name, __hipspv::spirv::symbol, __hipspv::spirv::symbol)
#endif

__HIPSPV_SPECIAL(erfcinv, erfcinv)
__HIPSPV_SPECIAL(erfcx, erfcx)
__HIPSPV_SPECIAL(erfinv, erfinv)
__HIPSPV_SPECIAL(normcdf, ncdf)
__HIPSPV_SPECIAL(normcdfinv, ncdfinv)
__HIPSPV_SPECIAL(cyl_bessel_i0, i0)
__HIPSPV_SPECIAL(j0, j0)
__HIPSPV_SPECIAL(j1, j1)
__HIPSPV_SPECIAL(y0, y0)
__HIPSPV_SPECIAL(y1, y1)

#ifdef __HIPSPV_AMDGCN
__HIPSPV_DECLARE(i1, __HIPSPV_X)
namespace __hipspv {
/// ROCm's function gives NaN from -8 down, so it is asked about the mirror image.
__HIPSPV_DEVICE double bessel_i1(double x) {
  return __builtin_copysign(__HIPSPV_LIBRARY(i1, f64)(__builtin_fabs(x)), x);
}
} // namespace __hipspv
__HIPSPV_UNARY(cyl_bessel_i1, __HIPSPV_LIBRARY(i1, f32), __hipspv::bessel_i1)
#else
__HIPSPV_SPECIAL(cyl_bessel_i1, i1)
#endif

namespace __hipspv {

/// Carries a Bessel function from orders 0 and 1 up to order `n`.
template <class Real> __HIPSPV_DEVICE Real raise_order(u32 n, Real x, Real lower, Real upper) {
  for (u32 order = 1; order < n && ::isfinite(upper); ++order) {
    Real next = 2 * order / x * upper - lower;
    lower = upper;
    upper = next;
  }
  return n == 0 ? lower : upper;
}

template <class Real> __HIPSPV_DEVICE Real yn(int n, Real x) {
  Real value = raise_order(::abs(n), x, ::y0(x), ::y1(x));
  return n < 0 && n % 2 ? -value : value;
}

template <class Real> __HIPSPV_DEVICE Real jn(int n, Real x) {
  u32 order = ::abs(n);
  if (n < 0) x = -x;
  if (order < 2 || !(::fabs(x) < order)) return raise_order(order, x, ::j0(x), ::j1(x));
  // Above order x the recurrence is stable only downward, where it gives J(k) / J(k - 1).
  Real ratio = 0, product = 1;
  u32 turn = ::fabs(x);
  for (u32 k = order + 20 + u32(::sqrt(Real(40) * order)); k > turn; --k) {
    ratio = x / (2 * k - x * ratio);
    if (k <= order) product *= ratio;
  }
  return product * raise_order(turn, x, ::j0(x), ::j1(x));
}

} // namespace __hipspv

#define __HIPSPV_NX(Real) (int n, Real x)
__HIPSPV_GENERIC(jn, __HIPSPV_NX, (n, x))
__HIPSPV_GENERIC(yn, __HIPSPV_NX, (n, x))
