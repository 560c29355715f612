// `float4` and its kin, with ROCm's names, layout and operators, and `dim3`.
#pragma once

#include <hipspv/base.h>

template <class Scalar, unsigned Lanes> struct HIP_vector_type;

// What every width has. A single value fills all the lanes.
#define __HIPSPV_VECTOR(lanes)                                                                     \
  using value_type = Scalar;                                                                       \
  HIP_vector_type() = default;                                                                     \
  __HIPSPV_BOTH Scalar &operator[](size_t lane) { return (&x)[lane]; }                             \
  __HIPSPV_BOTH const Scalar &operator[](size_t lane) const { return (&x)[lane]; }                 \
  template <class Other>                                                                           \
  __HIPSPV_BOTH explicit HIP_vector_type(const HIP_vector_type<Other, lanes> &other) {             \
    for (unsigned lane = 0; lane < lanes; ++lane) (*this)[lane] = other[lane];                     \
  }
#define __HIPSPV_FROM_SCALAR                                                                       \
  template <class Value, __hipspv::when<__is_convertible(Value, Scalar)> = 0>                      \
  __HIPSPV_BOTH constexpr

template <class Scalar> struct HIP_vector_type<Scalar, 1> {
  Scalar x;
  __HIPSPV_VECTOR(1)
  __HIPSPV_FROM_SCALAR HIP_vector_type(Value all) : x(all) {}
};

template <class Scalar> struct alignas(2 * sizeof(Scalar)) HIP_vector_type<Scalar, 2> {
  Scalar x, y;
  __HIPSPV_VECTOR(2)
  __HIPSPV_FROM_SCALAR explicit HIP_vector_type(Value all) : x(all), y(all) {}
  template <class Tx, class Ty> __HIPSPV_BOTH constexpr HIP_vector_type(Tx x, Ty y) : x(x), y(y) {}
};

template <class Scalar> struct HIP_vector_type<Scalar, 3> {
  Scalar x, y, z;
  __HIPSPV_VECTOR(3)
  __HIPSPV_FROM_SCALAR explicit HIP_vector_type(Value all) : x(all), y(all), z(all) {}
  template <class Tx, class Ty, class Tz>
  __HIPSPV_BOTH constexpr HIP_vector_type(Tx x, Ty y, Tz z) : x(x), y(y), z(z) {}
};

template <class Scalar> struct alignas(4 * sizeof(Scalar)) HIP_vector_type<Scalar, 4> {
  Scalar x, y, z, w;
  __HIPSPV_VECTOR(4)
  __HIPSPV_FROM_SCALAR explicit HIP_vector_type(Value all) : x(all), y(all), z(all), w(all) {}
  template <class Tx, class Ty, class Tz, class Tw>
  __HIPSPV_BOTH constexpr HIP_vector_type(Tx x, Ty y, Tz z, Tw w) : x(x), y(y), z(z), w(w) {}
};

// The operators work lane by lane. They are templates, so a source's own overloads win.
#define __HIPSPV_FOR_VECTORS template <class Scalar, unsigned Lanes> __HIPSPV_BOTH
#define __HIPSPV_VEC HIP_vector_type<Scalar, Lanes>
#define __HIPSPV_EACH_LANE _Pragma("unroll") for (unsigned lane = 0; lane < Lanes; ++lane)

#define __HIPSPV_LANEWISE(op)                                                                      \
  __HIPSPV_FOR_VECTORS __HIPSPV_VEC &operator op##=(__HIPSPV_VEC &a, const __HIPSPV_VEC &b) {      \
    __HIPSPV_EACH_LANE a[lane] op## = b[lane];                                                     \
    return a;                                                                                      \
  }                                                                                                \
  __HIPSPV_FOR_VECTORS __HIPSPV_VEC &operator op##=(__HIPSPV_VEC &a, __hipspv::same<Scalar> b) {   \
    return a op## = __HIPSPV_VEC(b);                                                               \
  }                                                                                                \
  __HIPSPV_FOR_VECTORS __HIPSPV_VEC operator op(__HIPSPV_VEC a, const __HIPSPV_VEC &b) {           \
    return ::operator op##=<Scalar, Lanes>(a, b);                                                  \
  }                                                                                                \
  __HIPSPV_FOR_VECTORS __HIPSPV_VEC operator op(__HIPSPV_VEC a, __hipspv::same<Scalar> b) {        \
    return ::operator op##=<Scalar, Lanes>(a, __HIPSPV_VEC(b));                                    \
  }                                                                                                \
  __HIPSPV_FOR_VECTORS __HIPSPV_VEC operator op(__hipspv::same<Scalar> a, const __HIPSPV_VEC &b) { \
    return ::operator op<Scalar, Lanes>(__HIPSPV_VEC(a), b);                                       \
  }
__HIPSPV_LANEWISE(+)
__HIPSPV_LANEWISE(-)
__HIPSPV_LANEWISE(*)
__HIPSPV_LANEWISE(/)
__HIPSPV_LANEWISE(%)
__HIPSPV_LANEWISE(&)
__HIPSPV_LANEWISE(|)
__HIPSPV_LANEWISE(^)
__HIPSPV_LANEWISE(<<)
__HIPSPV_LANEWISE(>>)

#define __HIPSPV_PREFIX(op)                                                                        \
  __HIPSPV_FOR_VECTORS __HIPSPV_VEC operator op(__HIPSPV_VEC a) {                                  \
    __HIPSPV_EACH_LANE a[lane] = op a[lane];                                                       \
    return a;                                                                                      \
  }
__HIPSPV_PREFIX(+)
__HIPSPV_PREFIX(-)
__HIPSPV_PREFIX(~)

#define __HIPSPV_STEP(op)                                                                          \
  __HIPSPV_FOR_VECTORS __HIPSPV_VEC &operator op(__HIPSPV_VEC &a) {                                \
    __HIPSPV_EACH_LANE op a[lane];                                                                 \
    return a;                                                                                      \
  }                                                                                                \
  __HIPSPV_FOR_VECTORS __HIPSPV_VEC operator op(__HIPSPV_VEC &a, int) {                            \
    __HIPSPV_VEC old = a;                                                                          \
    op a;                                                                                          \
    return old;                                                                                    \
  }
__HIPSPV_STEP(++)
__HIPSPV_STEP(--)

__HIPSPV_FOR_VECTORS bool operator==(const __HIPSPV_VEC &a, const __HIPSPV_VEC &b) {
  bool equal = true;
  __HIPSPV_EACH_LANE equal &= a[lane] == b[lane];
  return equal;
}
__HIPSPV_FOR_VECTORS bool operator!=(const __HIPSPV_VEC &a, const __HIPSPV_VEC &b) {
  return !(a == b);
}

// As templates, the `make_` functions instantiate only the vectors that a source uses.
#define __HIPSPV_MAKE(name, lanes, Scalar, parameters, ...)                                        \
  using name##lanes = HIP_vector_type<Scalar, lanes>;                                              \
  template <class Vector = name##lanes>                                                            \
  __HIPSPV_BOTH constexpr Vector make_##name##lanes parameters {                                   \
    return Vector(__VA_ARGS__);                                                                    \
  }
#define __HIPSPV_VECTORS(name, Scalar)                                                             \
  __HIPSPV_MAKE(name, 1, Scalar, (Scalar x), x)                                                    \
  __HIPSPV_MAKE(name, 2, Scalar, (Scalar x, Scalar y), x, y)                                       \
  __HIPSPV_MAKE(name, 3, Scalar, (Scalar x, Scalar y, Scalar z), x, y, z)                          \
  __HIPSPV_MAKE(name, 4, Scalar, (Scalar x, Scalar y, Scalar z, Scalar w), x, y, z, w)
__HIPSPV_VECTORS(char, char)
__HIPSPV_VECTORS(uchar, unsigned char)
__HIPSPV_VECTORS(short, short)
__HIPSPV_VECTORS(ushort, unsigned short)
__HIPSPV_VECTORS(int, int)
__HIPSPV_VECTORS(uint, unsigned)
__HIPSPV_VECTORS(long, long)
__HIPSPV_VECTORS(ulong, unsigned long)
__HIPSPV_VECTORS(longlong, long long)
__HIPSPV_VECTORS(ulonglong, unsigned long long)
__HIPSPV_VECTORS(float, float)
__HIPSPV_VECTORS(double, double)

/// The extent of a grid or a block.
struct dim3 {
  uint32_t x, y, z;
  __HIPSPV_BOTH constexpr dim3(uint32_t x = 1, uint32_t y = 1, uint32_t z = 1) : x(x), y(y), z(z) {}
};
