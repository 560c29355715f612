// Complex numbers, held in `float2` and `double2`.
#pragma once

#include <hip/hip_vector_types.h>

typedef float2 hipFloatComplex;
typedef double2 hipDoubleComplex;
typedef hipFloatComplex hipComplex;

// `f` is the suffix of the function names. Sizes and quotients are computed from parts scaled by the
// larger one, since their squares could overflow or vanish.
#define __HIPSPV_COMPLEX(Complex, Real, f)                                                         \
  __HIPSPV_BOTH Complex make_##Complex(Real real, Real imaginary) { return {real, imaginary}; }    \
  __HIPSPV_BOTH Real hipCreal##f(Complex z) { return z.x; }                                        \
  __HIPSPV_BOTH Real hipCimag##f(Complex z) { return z.y; }                                        \
  __HIPSPV_BOTH Complex hipConj##f(Complex z) { return {z.x, -z.y}; }                              \
  __HIPSPV_BOTH Real hipCsqabs##f(Complex z) { return z.x * z.x + z.y * z.y; }                     \
  __HIPSPV_BOTH Complex hipCadd##f(Complex a, Complex b) { return {a.x + b.x, a.y + b.y}; }        \
  __HIPSPV_BOTH Complex hipCsub##f(Complex a, Complex b) { return {a.x - b.x, a.y - b.y}; }        \
  __HIPSPV_BOTH Complex hipCmul##f(Complex a, Complex b) {                                         \
    return {a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x};                                         \
  }                                                                                                \
  __HIPSPV_BOTH Complex hipCfma##f(Complex a, Complex b, Complex c) {                              \
    return hipCadd##f(hipCmul##f(a, b), c);                                                        \
  }                                                                                                \
  __HIPSPV_BOTH Real __hipspv_larger_part(Complex z) {                                             \
    return max(__builtin_fabs##f(z.x), __builtin_fabs##f(z.y));                                    \
  }                                                                                                \
  __HIPSPV_BOTH Real hipCabs##f(Complex z) {                                                       \
    Real scale = __hipspv_larger_part(z);                                                          \
    if (scale == __hipspv::infinity) return scale;                                                 \
    return scale * __builtin_sqrt##f(hipCsqabs##f(scale == 0 ? z : z / scale));                    \
  }                                                                                                \
  __HIPSPV_BOTH Complex hipCdiv##f(Complex a, Complex b) {                                         \
    Real scale = __hipspv_larger_part(b);                                                          \
    return hipCmul##f(a / scale, hipConj##f(b / scale)) / hipCsqabs##f(b / scale);                 \
  }
__HIPSPV_COMPLEX(hipFloatComplex, float, f)
__HIPSPV_COMPLEX(hipDoubleComplex, double, )

__HIPSPV_BOTH hipComplex make_hipComplex(float real, float imaginary) { return {real, imaginary}; }
__HIPSPV_BOTH hipFloatComplex hipComplexDoubleToFloat(hipDoubleComplex z) { return {z.x, z.y}; }
__HIPSPV_BOTH hipDoubleComplex hipComplexFloatToDouble(hipFloatComplex z) { return {z.x, z.y}; }
