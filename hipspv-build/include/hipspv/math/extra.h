// The maths functions that HIP has beyond <cmath>, and its fast single-precision intrinsics.
#pragma once

__HIPSPV_LIBRARY_UNARY(cospi)
__HIPSPV_LIBRARY_UNARY(exp10)
__HIPSPV_LIBRARY_UNARY(rsqrt)
__HIPSPV_LIBRARY_UNARY(sinpi)

namespace __hipspv {

template <class Real> __HIPSPV_DEVICE Real norm(int count, const Real *values) {
  Real largest = 0, sum = 0;
  for (int i = 0; i < count; ++i) largest = ::fmax(largest, ::fabs(values[i]));
  if (::isinf(largest)) return largest;
  // Scaling by a power of two is exact, and keeps the squares in range.
  int exponent;
  frexp(largest, &exponent);
  for (int i = 0; i < count; ++i) {
    Real scaled = ::ldexp(values[i], -exponent);
    sum = ::fma(scaled, scaled, sum);
  }
  return ::ldexp(::sqrt(sum), exponent);
}

template <class Real, class... Rest> __HIPSPV_DEVICE Real length(Real first, Rest... rest) {
  const Real values[] = {first, rest...};
  return norm(1 + sizeof...(rest), values);
}

} // namespace __hipspv

#define __HIPSPV_XYZW(Real) (Real x, Real y, Real z, Real w)
#define __HIPSPV_VALUES(Real) (int count, const Real *values)
#define __HIPSPV_NORMS(name, parameters, arguments, work)                                          \
  __HIPSPV_OVERLOADS(__HIPSPV_REAL, name, parameters, arguments, work, work)                       \
  __HIPSPV_OVERLOADS(__HIPSPV_REAL, r##name, parameters, arguments, 1 / work, 1 / work)
__HIPSPV_NORMS(norm, __HIPSPV_VALUES, (count, values), __hipspv::norm)
__HIPSPV_NORMS(norm3d, __HIPSPV_XYZ, (x, y, z), __hipspv::length)
__HIPSPV_NORMS(norm4d, __HIPSPV_XYZW, (x, y, z, w), __hipspv::length)
__HIPSPV_BINARY(rhypot, 1 / hypot, 1 / hypot)
__HIPSPV_UNARY(rcbrt, 1 / cbrt, 1 / cbrt)

#define __HIPSPV_SINCOS(name, Real, sin, cos)                                                      \
  __HIPSPV_LIBC void name(Real x, Real *sine, Real *cosine) {                                      \
    *sine = sin(x);                                                                                \
    *cosine = cos(x);                                                                              \
  }
__HIPSPV_SINCOS(sincosf, float, sin, cos)
__HIPSPV_SINCOS(sincos, float, sin, cos)
__HIPSPV_SINCOS(sincos, double, sin, cos)
__HIPSPV_SINCOS(sincospif, float, sinpi, cospi)
__HIPSPV_SINCOS(sincospi, float, sinpi, cospi)
__HIPSPV_SINCOS(sincospi, double, sinpi, cospi)

// OpenCL's `native_` functions promise no accuracy, and Intel's are right to only 11 bits.
#ifdef __HIPSPV_AMDGCN
#define __HIPSPV_FAST(name)                                                                        \
  __HIPSPV_IMPORT float __ocml_native_##name##_f32(float);                                         \
  __HIPSPV_LIBC float __##name##f(float x) { return __ocml_native_##name##_f32(x); }
#else
#define __HIPSPV_FAST(name)                                                                        \
  __HIPSPV_LIBC float __##name##f(float x) { return name(x); }
#endif
__HIPSPV_FAST(cos)
__HIPSPV_FAST(exp)
__HIPSPV_FAST(exp10)
__HIPSPV_FAST(exp2)
__HIPSPV_FAST(log)
__HIPSPV_FAST(log10)
__HIPSPV_FAST(log2)
__HIPSPV_FAST(sin)
__HIPSPV_SINCOS(__sincosf, float, __sinf, __cosf)
__HIPSPV_LIBC float __tanf(float x) { return __sinf(x) / __cosf(x); }
__HIPSPV_LIBC float __powf(float x, float y) { return pow(x, y); }
__HIPSPV_LIBC float __fdividef(float x, float y) { return x / y; }
__HIPSPV_LIBC float fdividef(float x, float y) { return x / y; }
__HIPSPV_LIBC float __saturatef(float x) { return x > 0 ? fmin(x, 1.0f) : 0.0f; }
