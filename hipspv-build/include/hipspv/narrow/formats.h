// The two 16-bit formats, as conversions to and from `float`.
//
// Their arithmetic is done in `float` and rounded once more. With over twice the precision, that
// gives exactly the IEEE result, on devices without 16-bit floating point too.
#pragma once

#include <hipspv/atomics.h>

namespace __hipspv {

/// `value >> places`, rounded to nearest and to even.
__HIPSPV_BOTH constexpr u32 shift_to_nearest(u32 value, u32 places) {
  return (value + (1u << (places - 1)) - 1 + (value >> places & 1)) >> places;
}

struct binary16 {
#ifdef __HIPSPV_AMDGCN
  static __HIPSPV_BOTH constexpr float widen(u16 bits) { return bit_cast<_Float16>(bits); }
  static __HIPSPV_BOTH constexpr u16 narrow(float x) { return to_bits(_Float16(x)); }
#else
  /// The difference between the two formats' exponent biases, in place in a `float`.
  static constexpr u32 rebias = (127 - 15) << 23;

  static __HIPSPV_BOTH constexpr float widen(u16 bits) {
    u32 size = bits & 0x7fff;
    u32 wide = size < 0x400 ? to_bits(size * 0x1p-24f) : (size << 13) + rebias;
    return bit_cast<float>(u32(bits >> 15) << 31 | (size < 0x7c00 ? wide : wide + rebias));
  }
  static __HIPSPV_BOTH constexpr u16 narrow(float x) {
    u32 size = to_bits(x) & 0x7fffffff, exponent = size >> 23;
    u32 bits = size > 0x7f800000 ? 0x7e00
               : exponent > 112  ? min(shift_to_nearest(size - rebias, 13), 0x7c00u)
                                 : shift_to_nearest((size & 0x7fffff) | 0x800000, min(126 - exponent, 31u));
    return sign_of(x) << 15 | bits;
  }
#endif
};

struct bfloat16 {
  static __HIPSPV_BOTH constexpr float widen(u16 bits) { return bit_cast<float>(u32(bits) << 16); }
  static __HIPSPV_BOTH constexpr u16 narrow(float x) {
    return x != x ? to_bits(x) >> 16 | 0x40 : shift_to_nearest(to_bits(x), 16);
  }
};

/// The bits of any number in `Format`, rounded as `Mode` says.
template <rounding Mode, class Format, class Number> __HIPSPV_BOTH u16 to_narrow(Number x) {
  float wide = to_real<rounding::odd, float>(x);
  u16 nearest = Format::narrow(wide);
  float back = Format::widen(nearest);
  return redirect<Mode>(nearest, int(wide > back) - int(wide < back));
}

/// `a * b + c`, rounded once.
template <class Format> __HIPSPV_DEVICE u16 narrow_fma(u16 a, u16 b, u16 c) {
#ifdef __HIPSPV_AMDGCN
  if constexpr (__is_same(Format, binary16))
    return to_bits(__builtin_fmaf16(bit_cast<_Float16>(a), bit_cast<_Float16>(b), bit_cast<_Float16>(c)));
#endif
  return Format::narrow(fused<rounding::odd>(Format::widen(a), Format::widen(b), Format::widen(c)));
}

template <class Narrow> __HIPSPV_BOTH Narrow from_bits(u16 bits) { return bit_cast<Narrow>(bits); }

} // namespace __hipspv
