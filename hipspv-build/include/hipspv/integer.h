// Integer and bit intrinsics.
#pragma once

__HIPSPV_DEVICE unsigned __popc(unsigned x) { return __builtin_popcount(x); }
__HIPSPV_DEVICE unsigned __popcll(unsigned long long x) { return __builtin_popcountll(x); }
__HIPSPV_DEVICE int __clz(int x) { return x ? __builtin_clz(x) : 32; }
__HIPSPV_DEVICE int __clzll(long long x) { return x ? __builtin_clzll(x) : 64; }
__HIPSPV_DEVICE unsigned __ffs(unsigned x) { return x ? __builtin_ctz(x) + 1 : 0; }
__HIPSPV_DEVICE unsigned __ffsll(unsigned long long x) { return x ? __builtin_ctzll(x) + 1 : 0; }
__HIPSPV_DEVICE unsigned __brev(unsigned x) { return __builtin_bitreverse32(x); }
__HIPSPV_DEVICE unsigned long long __brevll(unsigned long long x) {
  return __builtin_bitreverse64(x);
}

__HIPSPV_DEVICE unsigned __umul24(unsigned a, unsigned b) { return (a & 0xffffff) * (b & 0xffffff); }
__HIPSPV_DEVICE int __mul24(int a, int b) {
  return unsigned(int(unsigned(a) << 8) >> 8) * unsigned(int(unsigned(b) << 8) >> 8);
}
__HIPSPV_DEVICE unsigned __umulhi(unsigned a, unsigned b) { return uint64_t(a) * b >> 32; }
__HIPSPV_DEVICE int __mulhi(int a, int b) { return int64_t(a) * b >> 32; }
__HIPSPV_DEVICE unsigned long long __umul64hi(unsigned long long a, unsigned long long b) {
  return __hipspv::multiply_high(a, b);
}
__HIPSPV_DEVICE long long __mul64hi(long long a, long long b) {
  return __umul64hi(a, b) - (a < 0 ? b : 0) - (b < 0 ? a : 0);
}

// Averages that cannot overflow, rounded down and up.
__HIPSPV_DEVICE int __hadd(int a, int b) { return (a & b) + ((a ^ b) >> 1); }
__HIPSPV_DEVICE int __rhadd(int a, int b) { return (a | b) - ((a ^ b) >> 1); }
__HIPSPV_DEVICE unsigned __uhadd(unsigned a, unsigned b) { return (a & b) + ((a ^ b) >> 1); }
__HIPSPV_DEVICE unsigned __urhadd(unsigned a, unsigned b) { return (a | b) - ((a ^ b) >> 1); }

__HIPSPV_DEVICE unsigned __sad(int a, int b, unsigned sum) {
  return unsigned(max(a, b)) - unsigned(min(a, b)) + sum;
}
__HIPSPV_DEVICE unsigned __usad(unsigned a, unsigned b, unsigned sum) {
  return max(a, b) - min(a, b) + sum;
}

namespace __hipspv {
__HIPSPV_DEVICE u64 join(u32 low, u32 high) { return u64(high) << 32 | low; }

template <class Word> __HIPSPV_DEVICE Word field_mask(Word width) {
  return (Word(1) << width % (8 * sizeof(Word))) - 1;
}
} // namespace __hipspv

__HIPSPV_DEVICE unsigned __byte_perm(unsigned low, unsigned high, unsigned selector) {
  unsigned picked = 0;
  for (int byte = 0; byte < 4; ++byte) {
    unsigned source = selector >> 4 * byte & 7;
    picked |= unsigned(__hipspv::join(low, high) >> 8 * source & 0xff) << 8 * byte;
  }
  return picked;
}

#define __HIPSPV_FUNNEL(suffix, amount)                                                            \
  __HIPSPV_DEVICE unsigned __funnelshift_l##suffix(unsigned low, unsigned high, unsigned shift) {  \
    return __hipspv::join(low, high) << (amount) >> 32;                                            \
  }                                                                                                \
  __HIPSPV_DEVICE unsigned __funnelshift_r##suffix(unsigned low, unsigned high, unsigned shift) {  \
    return __hipspv::join(low, high) >> (amount);                                                  \
  }
__HIPSPV_FUNNEL(, shift & 31)
__HIPSPV_FUNNEL(c, min(shift, 32u))

// Offsets and widths wrap at the size of the word.
#define __HIPSPV_BIT_FIELD(bits)                                                                   \
  __HIPSPV_DEVICE uint##bits##_t __bitextract_u##bits(uint##bits##_t word, unsigned offset,        \
                                                      unsigned width) {                            \
    return word >> offset % bits & __hipspv::field_mask<uint##bits##_t>(width);                    \
  }                                                                                                \
  __HIPSPV_DEVICE uint##bits##_t __bitinsert_u##bits(uint##bits##_t word, uint##bits##_t field,    \
                                                     unsigned offset, unsigned width) {            \
    auto mask = __hipspv::field_mask<uint##bits##_t>(width) << offset % bits;                      \
    return (word & ~mask) | (field << offset % bits & mask);                                       \
  }
__HIPSPV_BIT_FIELD(32)
__HIPSPV_BIT_FIELD(64)

#define __HIPSPV_REINTERPRET(name, From, To)                                                       \
  __HIPSPV_DEVICE To name(From x) { return __builtin_bit_cast(To, x); }
__HIPSPV_REINTERPRET(__float_as_int, float, int)
__HIPSPV_REINTERPRET(__float_as_uint, float, unsigned)
__HIPSPV_REINTERPRET(__int_as_float, int, float)
__HIPSPV_REINTERPRET(__uint_as_float, unsigned, float)
__HIPSPV_REINTERPRET(__double_as_longlong, double, long long)
__HIPSPV_REINTERPRET(__longlong_as_double, long long, double)
__HIPSPV_DEVICE int __double2hiint(double x) { return __double_as_longlong(x) >> 32; }
__HIPSPV_DEVICE int __double2loint(double x) { return __double_as_longlong(x); }
__HIPSPV_DEVICE double __hiloint2double(int high, int low) {
  return __longlong_as_double(__hipspv::join(low, high));
}
