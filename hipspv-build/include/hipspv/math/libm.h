// The functions of <cmath>, for device code.
#pragma once

#include <hipspv/math/overloads.h>

// Exact operations, which LLVM knows and folds.
#define __HIPSPV_EXACT(arity, name)                                                                \
  __HIPSPV_##arity(name, __builtin_##name##f, __builtin_##name) __HIPSPV_IN_STD(name)
__HIPSPV_EXACT(UNARY, ceil)
__HIPSPV_EXACT(UNARY, fabs)
__HIPSPV_EXACT(UNARY, floor)
__HIPSPV_EXACT(UNARY, rint)
__HIPSPV_EXACT(UNARY, round)
__HIPSPV_EXACT(UNARY, sqrt)
__HIPSPV_EXACT(UNARY, trunc)
__HIPSPV_EXACT(BINARY, copysign)
__HIPSPV_EXACT(BINARY, fmax)
__HIPSPV_EXACT(BINARY, fmin)
__HIPSPV_UNARY(nearbyint, rint, rint)
__HIPSPV_IN_STD(nearbyint)

__HIPSPV_OVERLOADS(__HIPSPV_REAL, fma, __HIPSPV_XYZ, (x, y, z), __builtin_fmaf, __builtin_fma)
template <class First, class Second, class Third>
__HIPSPV_LIBC __hipspv::for_numbers<double, First, Second, Third> fma(First x, Second y, Third z) {
  return __builtin_fma(x, y, z);
}
__HIPSPV_IN_STD(fma)

#define __HIPSPV_STANDARD(arity, name) __HIPSPV_LIBRARY_##arity(name) __HIPSPV_IN_STD(name)
__HIPSPV_STANDARD(UNARY, acos)
__HIPSPV_STANDARD(UNARY, acosh)
__HIPSPV_STANDARD(UNARY, asin)
__HIPSPV_STANDARD(UNARY, asinh)
__HIPSPV_STANDARD(UNARY, atan)
__HIPSPV_STANDARD(UNARY, atanh)
__HIPSPV_STANDARD(UNARY, cbrt)
__HIPSPV_STANDARD(UNARY, cos)
__HIPSPV_STANDARD(UNARY, cosh)
__HIPSPV_STANDARD(UNARY, erf)
__HIPSPV_STANDARD(UNARY, erfc)
__HIPSPV_STANDARD(UNARY, exp)
__HIPSPV_STANDARD(UNARY, exp2)
__HIPSPV_STANDARD(UNARY, expm1)
__HIPSPV_STANDARD(UNARY, lgamma)
__HIPSPV_STANDARD(UNARY, log)
__HIPSPV_STANDARD(UNARY, log10)
__HIPSPV_STANDARD(UNARY, log1p)
__HIPSPV_STANDARD(UNARY, log2)
__HIPSPV_STANDARD(UNARY, logb)
__HIPSPV_STANDARD(UNARY, sin)
__HIPSPV_STANDARD(UNARY, sinh)
__HIPSPV_STANDARD(UNARY, tan)
__HIPSPV_STANDARD(UNARY, tanh)
__HIPSPV_STANDARD(UNARY, tgamma)
__HIPSPV_STANDARD(BINARY, atan2)
__HIPSPV_STANDARD(BINARY, fdim)
__HIPSPV_STANDARD(BINARY, fmod)
__HIPSPV_STANDARD(BINARY, hypot)
__HIPSPV_STANDARD(BINARY, nextafter)
__HIPSPV_STANDARD(BINARY, remainder)

// A function of a number and an `int`, which the target's library calls `symbol`.
#define __HIPSPV_XN(Real) (Real x, int n)
#define __HIPSPV_WITH_INT(name, symbol)                                                            \
  __HIPSPV_DECLARE(symbol, __HIPSPV_XN)                                                            \
  __HIPSPV_OVERLOADS(__HIPSPV_REAL, name, __HIPSPV_XN, (x, n), __HIPSPV_LIBRARY(symbol, f32),      \
                     __HIPSPV_LIBRARY(symbol, f64))                                                \
  template <class Integer>                                                                         \
  __HIPSPV_LIBC __hipspv::when<__is_integral(Integer), double> name(Integer x, int n) {            \
    return name(double(x), n);                                                                     \
  }
__HIPSPV_WITH_INT(ldexp, ldexp)
__HIPSPV_IN_STD(ldexp)
__HIPSPV_WITH_INT(scalbn, ldexp)
__HIPSPV_IN_STD(scalbn)
__HIPSPV_WITH_INT(powi, pown)

// As on ROCm, a float to the power of an `int` stays in single precision.
__HIPSPV_LIBRARY_BINARY(pow)
__HIPSPV_LIBC float pow(float x, int n) { return powi(x, n); }
__HIPSPV_LIBC double pow(double x, int n) { return powi(x, n); }
__HIPSPV_IN_STD(pow)

__HIPSPV_LIBC int abs(int x) { return __builtin_elementwise_abs(x); }
__HIPSPV_LIBC long abs(long x) { return __builtin_elementwise_abs(x); }
__HIPSPV_LIBC long long abs(long long x) { return __builtin_elementwise_abs(x); }
__HIPSPV_LIBC float abs(float x) { return fabs(x); }
__HIPSPV_LIBC double abs(double x) { return fabs(x); }
__HIPSPV_LIBC long labs(long x) { return abs(x); }
__HIPSPV_LIBC long long llabs(long long x) { return abs(x); }
__HIPSPV_LIBC float nanf(const char *) { return __hipspv::not_a_number; }
__HIPSPV_LIBC double nan(const char *) { return __hipspv::not_a_number; }
namespace std {
using ::abs;
using ::labs;
using ::llabs;
} // namespace std
__HIPSPV_IN_STD(nan)

#define __HIPSPV_PREDICATE(name, parameters, test)                                                 \
  __HIPSPV_LIBC bool name parameters(float) { return test; }                                       \
  __HIPSPV_LIBC bool name parameters(double) { return test; }                                      \
  namespace std {                                                                                  \
  using ::name;                                                                                    \
  }
__HIPSPV_PREDICATE(isnan, __HIPSPV_X, x != x)
__HIPSPV_PREDICATE(isinf, __HIPSPV_X, fabs(x) == __hipspv::infinity)
__HIPSPV_PREDICATE(isfinite, __HIPSPV_X, fabs(x) < __hipspv::infinity)
__HIPSPV_PREDICATE(isnormal, __HIPSPV_X, __builtin_isnormal(x))
__HIPSPV_PREDICATE(signbit, __HIPSPV_X, __hipspv::sign_of(x))
__HIPSPV_PREDICATE(isgreater, __HIPSPV_XY, x > y)
__HIPSPV_PREDICATE(isgreaterequal, __HIPSPV_XY, x >= y)
__HIPSPV_PREDICATE(isless, __HIPSPV_XY, x < y)
__HIPSPV_PREDICATE(islessequal, __HIPSPV_XY, x <= y)
__HIPSPV_PREDICATE(islessgreater, __HIPSPV_XY, x < y || x > y)
__HIPSPV_PREDICATE(isunordered, __HIPSPV_XY, x != x || y != y)

// The C library's inner names for these, which ROCm and CUDA give device code too.
#define __HIPSPV_INNER(name, predicate)                                                            \
  __HIPSPV_LIBC int name##f(float x) { return predicate(x); }                                      \
  __HIPSPV_LIBC int name(double x) { return predicate(x); }                                        \
  __HIPSPV_LIBC int name##l(long double x) { return predicate(double(x)); }
__HIPSPV_INNER(__isnan, isnan)
__HIPSPV_INNER(__isinf, isinf)
__HIPSPV_INNER(__finite, isfinite)
__HIPSPV_INNER(__signbit, signbit)
__HIPSPV_LIBC int __isfinited(double x) { return isfinite(x); }
__HIPSPV_LIBC int __signbitd(double x) { return signbit(x); }

__HIPSPV_IMPORT int __HIPSPV_LIBRARY(ilogb, f32)(float);
__HIPSPV_IMPORT int __HIPSPV_LIBRARY(ilogb, f64)(double);
#define __HIPSPV_INT(Real) int
__HIPSPV_OVERLOADS(__HIPSPV_INT, ilogb, __HIPSPV_X, (x), __HIPSPV_LIBRARY(ilogb, f32),
                   __HIPSPV_LIBRARY(ilogb, f64))
__HIPSPV_IN_STD(ilogb)

#define __HIPSPV_TO_INTEGER(Integer, name, round)                                                  \
  __HIPSPV_LIBC Integer name##f(float x) { return __hipspv::saturate<Integer>(round(x)); }         \
  __HIPSPV_LIBC Integer name(float x) { return name##f(x); }                                       \
  __HIPSPV_LIBC Integer name(double x) { return __hipspv::saturate<Integer>(round(x)); }           \
  __HIPSPV_IN_STD(name)
__HIPSPV_TO_INTEGER(long, lrint, rint)
__HIPSPV_TO_INTEGER(long, lround, round)
__HIPSPV_TO_INTEGER(long long, llrint, rint)
__HIPSPV_TO_INTEGER(long long, llround, round)

// The libraries return second results through pointers in address spaces of their own, so these
// are built from the functions above.
namespace __hipspv {

template <class Real> __HIPSPV_DEVICE Real frexp(Real x, int *exponent) {
  *exponent = x == 0 || !::isfinite(x) ? 0 : ::ilogb(x) + 1;
  return ::ldexp(x, -*exponent);
}

template <class Real> __HIPSPV_DEVICE Real modf(Real x, Real *whole) {
  *whole = ::trunc(x);
  return ::copysign(::isinf(x) ? Real(0) : x - *whole, x);
}

template <class Real> __HIPSPV_DEVICE Real remquo(Real x, Real y, int *quotient) {
  // The quotient's low three bits are all that C promises, and survive this reduction.
  Real divisor = ::fabs(y), reduced = ::fmod(::fabs(x), 8 * divisor);
  int low = saturate<int>(::rint(reduced / divisor - ::remainder(reduced, divisor) / divisor)) & 7;
  *quotient = sign_of(x) == sign_of(y) ? low : -low;
  return ::remainder(x, y);
}

template <class Real> __HIPSPV_DEVICE Real scalbln(Real x, long n) {
  constexpr long enough = 4096;
  return ::ldexp(x, int(n < -enough ? -enough : n > enough ? enough : n));
}

} // namespace __hipspv

// A function that a template in `__hipspv` computes for both precisions.
#define __HIPSPV_GENERIC(name, parameters, arguments)                                              \
  __HIPSPV_OVERLOADS(__HIPSPV_REAL, name, parameters, arguments, __hipspv::name, __hipspv::name)
#define __HIPSPV_FREXP(Real) (Real x, int *exponent)
#define __HIPSPV_MODF(Real) (Real x, Real *whole)
#define __HIPSPV_REMQUO(Real) (Real x, Real y, int *quotient)
#define __HIPSPV_SCALBLN(Real) (Real x, long n)
__HIPSPV_GENERIC(frexp, __HIPSPV_FREXP, (x, exponent))
__HIPSPV_IN_STD(frexp)
__HIPSPV_GENERIC(modf, __HIPSPV_MODF, (x, whole))
__HIPSPV_IN_STD(modf)
__HIPSPV_GENERIC(remquo, __HIPSPV_REMQUO, (x, y, quotient))
__HIPSPV_IN_STD(remquo)
__HIPSPV_GENERIC(scalbln, __HIPSPV_SCALBLN, (x, n))
__HIPSPV_IN_STD(scalbln)
