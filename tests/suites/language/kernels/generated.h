// What generated programs are made of. Nothing here has undefined behaviour for any input.
#pragma once

#include <hip/hip_runtime.h>

// The host's results are the reference, so they owe nothing to the optimiser.
#ifndef __HIP_DEVICE_COMPILE__
#pragma clang optimize off
#endif

using i8 = signed char;
using u8 = unsigned char;
using i16 = short;
using u16 = unsigned short;
using i32 = int;
using u32 = unsigned;
using i64 = long long;
using u64 = unsigned long long;

#define FUNCTION static __host__ __device__
#define OPAQUE FUNCTION __attribute__((noinline))
#define GENERIC template <class T> FUNCTION

template <class T> using Unsigned = __make_unsigned(T);
/// An unsigned type that holds a `T` and is not promoted.
template <class T> using Wide = decltype(0u + Unsigned<T>());
template <class T> constexpr unsigned bits = 8 * sizeof(T);
GENERIC Wide<T> raw(T a) { return Unsigned<T>(a); }

GENERIC T add(T a, T b) { return raw(a) + raw(b); }
GENERIC T subtract(T a, T b) { return raw(a) - raw(b); }
GENERIC T multiply(T a, T b) { return raw(a) * raw(b); }
GENERIC T divide(T a, T b) { return b == 0 || b == T(-1) ? a : a / b; }
GENERIC T modulo(T a, T b) { return b == 0 || b == T(-1) ? a : a % b; }
GENERIC T both(T a, T b) { return a & b; }
GENERIC T either(T a, T b) { return a | b; }
GENERIC T differ(T a, T b) { return a ^ b; }
GENERIC T left(T a, T b) { return raw(a) << raw(b) % bits<T>; }
GENERIC T right(T a, T b) { return a >> raw(b) % bits<T>; }
GENERIC T turn(T a, T b) { return raw(a) << raw(b) % bits<T> | raw(a) >> -raw(b) % bits<T>; }
GENERIC T least(T a, T b) { return a < b ? a : b; }
GENERIC T most(T a, T b) { return a < b ? b : a; }
GENERIC T order(T a, T b) { return (a > b) - (a < b); }
GENERIC T distance(T a, T b) { return a < b ? subtract(b, a) : subtract(a, b); }
GENERIC T floored(T a, T b) { return raw(a) > raw(b) ? subtract(a, b) : 0; }
GENERIC T capped(T a, T b) { return raw(add(a, b)) < raw(a) ? T(-1) : add(a, b); }
GENERIC T checked_add(T a, T b) { return __builtin_add_overflow(a, b, &a) ? 1 : a; }
GENERIC T checked_subtract(T a, T b) { return __builtin_sub_overflow(a, b, &a) ? 2 : a; }
GENERIC T checked_multiply(T a, T b) { return __builtin_mul_overflow(a, b, &a) ? 3 : a; }

GENERIC T invert(T a) { return ~a; }
GENERIC T negate(T a) { return -raw(a); }
GENERIC T magnitude(T a) { return a < 0 ? negate(a) : a; }
GENERIC T ones(T a) { return __builtin_popcountll(raw(a)); }
GENERIC T leading(T a) { return a ? __builtin_clzll(raw(a)) : 64; }
GENERIC T trailing(T a) { return a ? __builtin_ctzll(raw(a)) : bits<T>; }
GENERIC T swapped(T a) { return __builtin_bswap64(raw(a)) >> (64 - bits<T>); }
GENERIC T mirrored(T a) { return __builtin_bitreverse64(raw(a)) >> (64 - bits<T>); }

FUNCTION void mix(u64 &hash, u64 value) { hash = (hash ^ value) * 0x9e3779b97f4a7c15 + (hash >> 29); }
