// Arithmetic and conversions with a stated rounding: `__fadd_rd`, `__float2int_rz` and their kin.
//
// Neither OpenCL nor current ocml has directed arithmetic. Each operation here rounds to nearest,
// finds the sign of its error exactly, and steps to the neighbour if the mode asks for it.
#pragma once

// An error term is exact only if the compiler keeps each operation as it is written.
#define __HIPSPV_AS_WRITTEN _Pragma("clang fp contract(off) reassociate(off) reciprocal(off)")

namespace __hipspv {

/// `odd` sets the last bit of an inexact result, so that a second, coarser rounding is right too.
enum class rounding { rn, rz, ru, rd, odd };

/// Turns a result rounded to nearest into that of `Mode`. `error` has the sign of the exact value
/// minus `nearest`, and is zero or NaN if they are equal.
template <rounding Mode, class Value, class Error>
__HIPSPV_BOTH Value redirect(Value nearest, Error error) {
  auto bits = to_bits(nearest);
  bool inexact = error < 0 || error > 0, is_too_small = (error < 0) == sign_of(nearest);
  bool moves = Mode == rounding::ru   ? error > 0
               : Mode == rounding::rd ? error < 0
               : Mode == rounding::rz ? inexact && !is_too_small
                                      : Mode == rounding::odd && inexact && bits % 2 == 0;
  if (moves) bits += is_too_small ? 1 : -1;
  return bit_cast<Value>(bits);
}

/// `a + b`, and in `error` exactly what rounding lost.
template <class Real> __HIPSPV_DEVICE Real two_sum(Real a, Real b, Real &error) {
  __HIPSPV_AS_WRITTEN
  Real sum = a + b;
  error = ::fabs(a) > ::fabs(b) ? b - (sum - a) : a - (sum - b);
  return sum;
}

// Rounding down is done as rounding up on negated values, which also gives a zero sum its sign.
template <rounding Mode, class Real> __HIPSPV_DEVICE Real add(Real a, Real b) {
  __HIPSPV_AS_WRITTEN
  if constexpr (Mode == rounding::rd) return -add<rounding::ru>(-a, -b);
  Real error, sum = two_sum(a, b, error);
  return redirect<Mode>(sum, error);
}
template <rounding Mode, class Real> __HIPSPV_DEVICE Real subtract(Real a, Real b) {
  return add<Mode>(a, -b);
}

/// A number as a fraction and a power of two. Errors of fractions cannot underflow.
template <class Real> struct split {
  int exponent;
  Real fraction;
  __HIPSPV_DEVICE explicit split(Real x) : fraction(frexp(x, &exponent)) {}
};

template <rounding Mode, class Real> __HIPSPV_DEVICE Real multiply(Real a, Real b) {
  __HIPSPV_AS_WRITTEN
  split<Real> x(a), y(b);
  Real product = a * b, scaled = ::ldexp(product, -x.exponent - y.exponent);
  return redirect<Mode>(product, ::fma(x.fraction, y.fraction, -scaled));
}

template <rounding Mode, class Real> __HIPSPV_DEVICE Real divide(Real a, Real b) {
  __HIPSPV_AS_WRITTEN
  split<Real> x(a), y(b);
  Real quotient = a / b, scaled = ::ldexp(quotient, y.exponent - x.exponent);
  return redirect<Mode>(quotient, ::fma(-scaled, y.fraction, x.fraction) * y.fraction);
}

template <rounding Mode, class Real> __HIPSPV_DEVICE Real square_root(Real a) {
  int half_exponent = split<Real>(a).exponent / 2;
  Real root = ::sqrt(a), scaled = ::ldexp(root, -half_exponent);
  return redirect<Mode>(root, ::fma(-scaled, scaled, ::ldexp(a, -2 * half_exponent)));
}

/// `1 / sqrt(a)`, rounded to nearest. It corrects the library's result with integers, as a device
/// need not have doubles.
__HIPSPV_DEVICE float reciprocal_root(float a) {
  if (!(a > 0 && a < infinity)) return ::rsqrt(a);
  int half_exponent = ::ilogb(a) >> 1;
  float scaled = ::ldexp(a, -2 * half_exponent);
  u64 operand = u32(scaled * 0x1p23f), root = u32(::rsqrt(scaled) * 0x1p24f);
  // Twice the exact root, squared, times `operand` is 2^73. Near that, the low 64 bits of such a
  // product tell which side it is on.
  auto is_below = [=](u64 twice) { return i64(twice * twice * operand) < 0; };
#pragma unroll
  for (int step = 0; step < 4; ++step) root += is_below(2 * root + 1) - !is_below(2 * root - 1);
  return ::ldexp(float(u32(root)), -24 - half_exponent);
}

template <rounding Mode, class Real> __HIPSPV_DEVICE Real fused(Real a, Real b, Real c) {
  __HIPSPV_AS_WRITTEN
  if constexpr (Mode == rounding::rd) return -fused<rounding::ru>(-a, b, -c);
  // An addend further than this many binary places from the product only breaks ties.
  constexpr int reach = sizeof(Real) == 4 ? 60 : 120;
  split<Real> x(a), y(b), z(c);
  int exponent = x.exponent + y.exponent, gap = z.exponent - exponent;
  Real result = ::fma(a, b, c), product = x.fraction * y.fraction;
  if (!::isfinite(result)) {
    bool overflowed = ::isfinite(product) && ::isfinite(c);
    return redirect<Mode>(result, overflowed ? -result : 0);
  }
  if (product == 0 || (c != 0 && gap > reach)) return redirect<Mode>(result, product);

  Real low, middle, addend = ::ldexp(z.fraction, max(gap, -reach));
  Real high = two_sum(product, two_sum(addend, ::fma(x.fraction, y.fraction, -product), low), middle);
  return redirect<Mode>(result, high - ::ldexp(result, -exponent) + middle + low);
}

template <rounding Mode, class Integer, class Real> __HIPSPV_DEVICE Integer to_integer(Real x) {
  return saturate<Integer>(Mode == rounding::rn   ? ::rint(x)
                           : Mode == rounding::ru ? ::ceil(x)
                           : Mode == rounding::rd ? ::floor(x)
                                                  : x);
}

/// Converts any number to `float` or `double`.
template <rounding Mode, class Real, class Number> __HIPSPV_BOTH Real to_real(Number x) {
  Real nearest = x;
  if constexpr (sizeof(Number) < sizeof(Real) || __is_same(Number, Real)) {
    return nearest;
  } else if constexpr (__is_integral(Number)) {
    // The largest integers round up to a power of two that `Number` cannot hold.
    constexpr Real beyond = Real(~0ull >> (64 - 8 * sizeof(Number) + __is_signed(Number)));
    if (nearest == beyond) return redirect<Mode>(nearest, -1);
    return redirect<Mode>(nearest, int(x > Number(nearest)) - int(x < Number(nearest)));
  } else {
    return redirect<Mode>(nearest, x - nearest);
  }
}

} // namespace __hipspv

// Expands `define(mode, ...)` for each rounding. As templates, the results cost little until used.
#define __HIPSPV_EACH_ROUNDING(define, ...)                                                        \
  define(rn, __VA_ARGS__) define(rz, __VA_ARGS__) define(ru, __VA_ARGS__) define(rd, __VA_ARGS__)
#define __HIPSPV_ROUNDED(mode, side, Result, name, parameters, ...)                                \
  template <__hipspv::rounding Mode = __hipspv::rounding::mode>                                    \
  __HIPSPV_##side Result name##_##mode parameters {                                                \
    return __hipspv::__VA_ARGS__;                                                                  \
  }
#define __HIPSPV_DIRECTED(...) __HIPSPV_EACH_ROUNDING(__HIPSPV_ROUNDED, DEVICE, __VA_ARGS__)

#define __HIPSPV_ARITHMETIC(Real, prefix, fma)                                                     \
  __HIPSPV_DIRECTED(Real, prefix##add, (Real a, Real b), add<Mode>(a, b))                          \
  __HIPSPV_DIRECTED(Real, prefix##sub, (Real a, Real b), subtract<Mode>(a, b))                     \
  __HIPSPV_DIRECTED(Real, prefix##mul, (Real a, Real b), multiply<Mode>(a, b))                     \
  __HIPSPV_DIRECTED(Real, prefix##div, (Real a, Real b), divide<Mode>(a, b))                       \
  __HIPSPV_DIRECTED(Real, prefix##rcp, (Real a), divide<Mode, Real>(1, a))                         \
  __HIPSPV_DIRECTED(Real, prefix##sqrt, (Real a), square_root<Mode>(a))                            \
  __HIPSPV_DIRECTED(Real, fma, (Real a, Real b, Real c), fused<Mode>(a, b, c))
__HIPSPV_ARITHMETIC(float, __f, __fmaf)
__HIPSPV_ARITHMETIC(double, __d, __fma)
__HIPSPV_DEVICE float __frsqrt_rn(float x) { return __hipspv::reciprocal_root(x); }

#define __HIPSPV_CONVERSIONS(Real, name, Integer)                                                  \
  __HIPSPV_DIRECTED(Integer, __##Real##2##name, (Real x), to_integer<Mode, Integer>(x))            \
  __HIPSPV_DIRECTED(Real, __##name##2##Real, (Integer x), to_real<Mode, Real>(x))
__HIPSPV_CONVERSIONS(float, int, int)
__HIPSPV_CONVERSIONS(float, uint, unsigned)
__HIPSPV_CONVERSIONS(float, ll, long long)
__HIPSPV_CONVERSIONS(float, ull, unsigned long long)
__HIPSPV_CONVERSIONS(double, int, int)
__HIPSPV_CONVERSIONS(double, uint, unsigned)
__HIPSPV_CONVERSIONS(double, ll, long long)
__HIPSPV_CONVERSIONS(double, ull, unsigned long long)
__HIPSPV_DIRECTED(float, __double2float, (double x), to_real<Mode, float>(x))
