// The scalar and pair types of a 16-bit format, and their conversions.
//
// This file is included once for each format, with these defined:
//   __HIPSPV_FORMAT   its codec in formats.h
//   __HIPSPV_ONE      the scalar type, and __HIPSPV_ONE_RAW its bits
//   __HIPSPV_TWO      the pair type, and __HIPSPV_TWO_RAW its bits
//   __HIPSPV_NAMED(before, after)   a function name with the format's name in the middle

struct __HIPSPV_ONE_RAW {
  unsigned short x;
};
struct alignas(4) __HIPSPV_TWO_RAW {
  unsigned short x, y;
};

struct __HIPSPV_ONE {
  unsigned short __x;

  __HIPSPV_ONE() = default;
  __HIPSPV_BOTH constexpr __HIPSPV_ONE(__HIPSPV_ONE_RAW raw) : __x(raw.x) {}
  template <class Number, __hipspv::for_numbers<int, Number> = 0>
  __HIPSPV_BOTH __HIPSPV_ONE(Number x)
      : __x(__hipspv::to_narrow<__hipspv::rounding::rn, __HIPSPV_FORMAT>(x)) {}

  __HIPSPV_BOTH constexpr operator float() const { return __HIPSPV_FORMAT::widen(__x); }
  __HIPSPV_BOTH constexpr operator __HIPSPV_ONE_RAW() const { return {__x}; }
};

struct alignas(4) __HIPSPV_TWO {
  __HIPSPV_ONE x, y;

  __HIPSPV_TWO() = default;
  __HIPSPV_BOTH constexpr __HIPSPV_TWO(__HIPSPV_ONE x, __HIPSPV_ONE y) : x(x), y(y) {}
  __HIPSPV_BOTH constexpr __HIPSPV_TWO(__HIPSPV_TWO_RAW raw)
      : x(__HIPSPV_ONE_RAW{raw.x}), y(__HIPSPV_ONE_RAW{raw.y}) {}

  __HIPSPV_BOTH constexpr operator __HIPSPV_TWO_RAW() const { return {x.__x, y.__x}; }
};

// Between the format and other numbers.
#define __HIPSPV_PASTE_ROUNDED(...) __HIPSPV_EACH_ROUNDING(__HIPSPV_ROUNDED, __VA_ARGS__)
#define __HIPSPV_NARROWS(name, Number)                                                             \
  __HIPSPV_PASTE_ROUNDED(BOTH, __HIPSPV_ONE, __HIPSPV_NAMED(__##name##2, ), (Number x),            \
                         from_bits<__HIPSPV_ONE>(__hipspv::to_narrow<Mode, __HIPSPV_FORMAT>(x)))
#define __HIPSPV_NARROW_INTEGER(name, Integer)                                                     \
  __HIPSPV_NARROWS(name, Integer)                                                                  \
  __HIPSPV_PASTE_ROUNDED(DEVICE, Integer, __HIPSPV_NAMED(__, 2##name), (__HIPSPV_ONE x),           \
                         to_integer<Mode, Integer, float>(x))
__HIPSPV_NARROWS(float, float)
__HIPSPV_NARROW_INTEGER(short, short)
__HIPSPV_NARROW_INTEGER(ushort, unsigned short)
__HIPSPV_NARROW_INTEGER(int, int)
__HIPSPV_NARROW_INTEGER(uint, unsigned)
__HIPSPV_NARROW_INTEGER(ll, long long)
__HIPSPV_NARROW_INTEGER(ull, unsigned long long)
__HIPSPV_BOTH __HIPSPV_ONE __HIPSPV_NAMED(__float2, )(float x) { return x; }
__HIPSPV_BOTH __HIPSPV_ONE __HIPSPV_NAMED(__double2, )(double x) { return x; }
__HIPSPV_BOTH float __HIPSPV_NAMED(__, 2float)(__HIPSPV_ONE x) { return x; }

// The same bits as another type.
__HIPSPV_BOTH short __HIPSPV_NAMED(__, _as_short)(__HIPSPV_ONE x) { return x.__x; }
__HIPSPV_BOTH unsigned short __HIPSPV_NAMED(__, _as_ushort)(__HIPSPV_ONE x) { return x.__x; }
__HIPSPV_BOTH __HIPSPV_ONE __HIPSPV_NAMED(__short_as_, )(short bits) {
  return __HIPSPV_ONE_RAW{(unsigned short)bits};
}
__HIPSPV_BOTH __HIPSPV_ONE __HIPSPV_NAMED(__ushort_as_, )(unsigned short bits) {
  return __HIPSPV_ONE_RAW{bits};
}

// Into and out of pairs.
#define __HIPSPV_PAIR(before, after, parameters, ...)                                              \
  __HIPSPV_BOTH __HIPSPV_TWO __HIPSPV_NAMED(before, after) parameters { return {__VA_ARGS__}; }
__HIPSPV_PAIR(make_, 2, (__HIPSPV_ONE x, __HIPSPV_ONE y), x, y)
__HIPSPV_PAIR(__halves2, 2, (__HIPSPV_ONE x, __HIPSPV_ONE y), x, y)
__HIPSPV_PAIR(__float2, 2_rn, (float x), x, x)
__HIPSPV_PAIR(__floats2, 2_rn, (float x, float y), x, y)
__HIPSPV_PAIR(__float22, 2_rn, (float2 pair), pair.x, pair.y)
__HIPSPV_PAIR(__low2, 2, (__HIPSPV_TWO pair), pair.x, pair.x)
__HIPSPV_PAIR(__high2, 2, (__HIPSPV_TWO pair), pair.y, pair.y)
__HIPSPV_PAIR(__lows2, 2, (__HIPSPV_TWO a, __HIPSPV_TWO b), a.x, b.x)
__HIPSPV_PAIR(__highs2, 2, (__HIPSPV_TWO a, __HIPSPV_TWO b), a.y, b.y)
__HIPSPV_BOTH __HIPSPV_TWO __lowhigh2highlow(__HIPSPV_TWO pair) { return {pair.y, pair.x}; }
__HIPSPV_BOTH __HIPSPV_ONE __HIPSPV_NAMED(__low2, )(__HIPSPV_TWO pair) { return pair.x; }
__HIPSPV_BOTH __HIPSPV_ONE __HIPSPV_NAMED(__high2, )(__HIPSPV_TWO pair) { return pair.y; }
__HIPSPV_BOTH float __low2float(__HIPSPV_TWO pair) { return pair.x; }
__HIPSPV_BOTH float __high2float(__HIPSPV_TWO pair) { return pair.y; }
__HIPSPV_BOTH float2 __HIPSPV_NAMED(__, 22float2)(__HIPSPV_TWO pair) { return {pair.x, pair.y}; }
