// How a maths function gets its C name, its C++ overloads and its place in `std`.
#pragma once

namespace __hipspv {

/// `Result`, if all of `Types` are numbers.
template <class Result, class... Types>
using for_numbers = when<(__is_arithmetic(Types) && ...), Result>;

/// Rounds toward zero. Out of range it gives the nearest integer, and for NaN zero, as GPUs do.
template <class Integer, class Real> __HIPSPV_BOTH Integer saturate(Real x) {
  using Bits = bits_of<Integer>;
  constexpr Integer highest = Bits(~Bits(0)) >> __is_signed(Integer), lowest = ~highest;
  if (x >= Real(highest)) return highest;
  if (x <= Real(lowest)) return lowest;
  return x == x ? Integer(x) : 0;
}

} // namespace __hipspv

// Defines `namef(float...)`, `name(float...)` and `name(double...)`. `result` and `parameters` are
// macros of the precision; `single` and `twice` are the functions that do the work.
#define __HIPSPV_OVERLOADS(result, name, parameters, arguments, single, twice)                     \
  __HIPSPV_LIBC result(float) name##f parameters(float) { return single arguments; }               \
  __HIPSPV_LIBC result(float) name parameters(float) { return single arguments; }                  \
  __HIPSPV_LIBC result(double) name parameters(double) { return twice arguments; }
#define __HIPSPV_REAL(Real) Real
#define __HIPSPV_X(Real) (Real x)
#define __HIPSPV_XY(Real) (Real x, Real y)
#define __HIPSPV_XYZ(Real) (Real x, Real y, Real z)

// As in C++, integers and mixed arguments are computed in double precision.
#define __HIPSPV_UNARY(name, single, twice)                                                        \
  __HIPSPV_OVERLOADS(__HIPSPV_REAL, name, __HIPSPV_X, (x), single, twice)                          \
  template <class Number> __HIPSPV_LIBC __hipspv::for_numbers<double, Number> name(Number x) {     \
    return twice(double(x));                                                                       \
  }
#define __HIPSPV_BINARY(name, single, twice)                                                       \
  __HIPSPV_OVERLOADS(__HIPSPV_REAL, name, __HIPSPV_XY, (x, y), single, twice)                      \
  template <class First, class Second>                                                             \
  __HIPSPV_LIBC __hipspv::for_numbers<double, First, Second> name(First x, Second y) {             \
    return twice(double(x), double(y));                                                            \
  }

// A function from the target's maths library.
#define __HIPSPV_DECLARE(name, parameters)                                                         \
  __HIPSPV_IMPORT float __HIPSPV_LIBRARY(name, f32) parameters(float);                             \
  __HIPSPV_IMPORT double __HIPSPV_LIBRARY(name, f64) parameters(double);
#define __HIPSPV_LIBRARY_UNARY(name)                                                               \
  __HIPSPV_DECLARE(name, __HIPSPV_X)                                                               \
  __HIPSPV_UNARY(name, __HIPSPV_LIBRARY(name, f32), __HIPSPV_LIBRARY(name, f64))
#define __HIPSPV_LIBRARY_BINARY(name)                                                              \
  __HIPSPV_DECLARE(name, __HIPSPV_XY)                                                              \
  __HIPSPV_BINARY(name, __HIPSPV_LIBRARY(name, f32), __HIPSPV_LIBRARY(name, f64))

#define __HIPSPV_IN_STD(name)                                                                      \
  namespace std {                                                                                  \
  using ::name;                                                                                    \
  using ::name##f;                                                                                 \
  }
