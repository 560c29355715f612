// The operators and functions of a 16-bit format. Included after types.h, with the same macros.

#define __HIPSPV_A(Type) (Type a)
#define __HIPSPV_AB(Type) (Type a, Type b)
#define __HIPSPV_ABC(Type) (Type a, Type b, Type c)
#define __HIPSPV_LANE_A(lane) (a.lane)
#define __HIPSPV_LANE_AB(lane) (a.lane, b.lane)
#define __HIPSPV_LANE_ABC(lane) (a.lane, b.lane, c.lane)

// Defines `one` for scalars as the given value, and `two` as `one` of each half of a pair.
#define __HIPSPV_NARROW(side, one, two, operands, ...)                                             \
  __HIPSPV_REPLACEABLE __HIPSPV_##side __HIPSPV_ONE one __HIPSPV_##operands(__HIPSPV_ONE) {        \
    __HIPSPV_AS_WRITTEN                                                                            \
    return __VA_ARGS__;                                                                            \
  }                                                                                                \
  __HIPSPV_REPLACEABLE __HIPSPV_##side __HIPSPV_TWO two __HIPSPV_##operands(__HIPSPV_TWO) {        \
    return {one __HIPSPV_LANE_##operands(x), one __HIPSPV_LANE_##operands(y)};                     \
  }

#define __HIPSPV_SATURATED(name, operands, arguments)                                              \
  __HIPSPV_NARROW(DEVICE, name##_sat, name##2_sat, operands, __saturatef(name arguments))

#define __HIPSPV_OPERATOR(Type, op, function)                                                      \
  __HIPSPV_BOTH Type operator op(Type a, Type b) { return function(a, b); }                        \
  __HIPSPV_BOTH Type &operator op##=(Type &a, Type b) { return a = function(a, b); }
#define __HIPSPV_NARROW_OPERATION(op, one, two)                                                    \
  __HIPSPV_NARROW(BOTH, one, two, AB, float(a) op float(b))                                        \
  __HIPSPV_OPERATOR(__HIPSPV_ONE, op, one)                                                         \
  __HIPSPV_OPERATOR(__HIPSPV_TWO, op, two)
__HIPSPV_NARROW_OPERATION(+, __hadd, __hadd2)
__HIPSPV_NARROW_OPERATION(-, __hsub, __hsub2)
__HIPSPV_NARROW_OPERATION(*, __hmul, __hmul2)
__HIPSPV_NARROW_OPERATION(/, __hdiv, __h2div)
__HIPSPV_NARROW(BOTH, __hadd_rn, __hadd2_rn, AB, a + b)
__HIPSPV_NARROW(BOTH, __hsub_rn, __hsub2_rn, AB, a - b)
__HIPSPV_NARROW(BOTH, __hmul_rn, __hmul2_rn, AB, a * b)
__HIPSPV_NARROW(BOTH, __hneg, __hneg2, A, __hipspv::from_bits<__HIPSPV_ONE>(a.__x ^ 0x8000))
__HIPSPV_NARROW(BOTH, __habs, __habs2, A, __hipspv::from_bits<__HIPSPV_ONE>(a.__x & 0x7fff))
__HIPSPV_NARROW(DEVICE, __hfma, __hfma2, ABC,
                __HIPSPV_ONE_RAW{__hipspv::narrow_fma<__HIPSPV_FORMAT>(a.__x, b.__x, c.__x)})
__HIPSPV_SATURATED(__hadd, AB, (a, b))
__HIPSPV_SATURATED(__hsub, AB, (a, b))
__HIPSPV_SATURATED(__hmul, AB, (a, b))
__HIPSPV_SATURATED(__hfma, ABC, (a, b, c))

#define __HIPSPV_NARROW_STEP(Type, op, step)                                                       \
  __HIPSPV_BOTH Type &operator op(Type &a) { return a += step; }                                   \
  __HIPSPV_BOTH Type operator op(Type &a, int) {                                                   \
    Type old = a;                                                                                  \
    op a;                                                                                          \
    return old;                                                                                    \
  }
#define __HIPSPV_NARROW_PREFIXES(Type, negate, one)                                                \
  __HIPSPV_BOTH Type operator+(Type a) { return a; }                                               \
  __HIPSPV_BOTH Type operator-(Type a) { return negate(a); }                                       \
  __HIPSPV_NARROW_STEP(Type, ++, one)                                                              \
  __HIPSPV_NARROW_STEP(Type, --, -one)
__HIPSPV_NARROW_PREFIXES(__HIPSPV_ONE, __hneg, __HIPSPV_ONE(1.0f))
__HIPSPV_NARROW_PREFIXES(__HIPSPV_TWO, __hneg2, __HIPSPV_TWO(1.0f, 1.0f))

// Scalars compare with the built-in operators, through `float`. Of the named comparisons, those
// ending in `u` are also true when an operand is NaN, and the others are then false.
#define __HIPSPV_COMPARISON(name, test)                                                            \
  __HIPSPV_BOTH bool __h##name(__HIPSPV_ONE a, __HIPSPV_ONE b) { return test; }                    \
  __HIPSPV_BOTH bool __hb##name##2(__HIPSPV_TWO a, __HIPSPV_TWO b) {                               \
    return __h##name(a.x, b.x) && __h##name(a.y, b.y);                                             \
  }                                                                                                \
  __HIPSPV_BOTH __HIPSPV_TWO __h##name##2(__HIPSPV_TWO a, __HIPSPV_TWO b) {                        \
    return {__h##name(a.x, b.x), __h##name(a.y, b.y)};                                             \
  }
#define __HIPSPV_COMPARISONS(name, op, opposite)                                                   \
  __HIPSPV_COMPARISON(name, a op b)                                                                \
  __HIPSPV_COMPARISON(opposite##u, !(a op b))                                                      \
  __HIPSPV_BOTH bool operator op(__HIPSPV_TWO a, __HIPSPV_TWO b) { return __hb##name##2(a, b); }
__HIPSPV_COMPARISONS(eq, ==, ne)
__HIPSPV_COMPARISONS(lt, <, ge)
__HIPSPV_COMPARISONS(le, <=, gt)
__HIPSPV_COMPARISONS(gt, >, le)
__HIPSPV_COMPARISONS(ge, >=, lt)
__HIPSPV_COMPARISON(ne, a < b || a > b)
__HIPSPV_COMPARISON(equ, !__hne(a, b))
__HIPSPV_BOTH bool operator!=(__HIPSPV_TWO a, __HIPSPV_TWO b) { return !(a == b); }

__HIPSPV_BOTH bool __hisnan(__HIPSPV_ONE a) { return a != a; }
__HIPSPV_BOTH __HIPSPV_TWO __hisnan2(__HIPSPV_TWO a) { return __hneu2(a, a); }
/// 1 for positive infinity, -1 for negative infinity, and otherwise 0.
__HIPSPV_BOTH int __hisinf(__HIPSPV_ONE a) {
  return (float(a) == __hipspv::infinity) - (float(a) == -__hipspv::infinity);
}

#define __HIPSPV_NARROW_EXTREME(name)                                                              \
  __HIPSPV_NARROW(BOTH, __h##name, __h##name##2, AB, name(float(a), float(b)))                     \
  __HIPSPV_NARROW(BOTH, __h##name##_nan, __h##name##2_nan, AB,                                     \
                  __hisnan(a) ? a : __hisnan(b) ? b : __h##name(a, b))
__HIPSPV_NARROW_EXTREME(min)
__HIPSPV_NARROW_EXTREME(max)

#define __HIPSPV_NARROW_MATH(name) __HIPSPV_NARROW(DEVICE, h##name, h2##name, A, name##f(a))
__HIPSPV_NARROW_MATH(ceil)
__HIPSPV_NARROW_MATH(cos)
__HIPSPV_NARROW_MATH(exp)
__HIPSPV_NARROW_MATH(exp10)
__HIPSPV_NARROW_MATH(exp2)
__HIPSPV_NARROW_MATH(floor)
__HIPSPV_NARROW_MATH(log)
__HIPSPV_NARROW_MATH(log10)
__HIPSPV_NARROW_MATH(log2)
__HIPSPV_NARROW_MATH(rint)
__HIPSPV_NARROW_MATH(rsqrt)
__HIPSPV_NARROW_MATH(sin)
__HIPSPV_NARROW_MATH(sqrt)
__HIPSPV_NARROW_MATH(tanh)
__HIPSPV_NARROW_MATH(trunc)
__HIPSPV_NARROW(DEVICE, hrcp, h2rcp, A, 1 / float(a))

#define __HIPSPV_NARROW_ATOMIC(name, Type)                                                         \
  __HIPSPV_REPLACEABLE __HIPSPV_DEVICE Type name(Type *address, Type value) {                      \
    return __hipspv::fetch_add<__hipspv::scope::device>(address, value);                           \
  }
__HIPSPV_NARROW_ATOMIC(atomicAdd, __HIPSPV_ONE)
__HIPSPV_NARROW_ATOMIC(atomicAdd, __HIPSPV_TWO)
__HIPSPV_NARROW_ATOMIC(unsafeAtomicAdd, __HIPSPV_ONE)
__HIPSPV_NARROW_ATOMIC(unsafeAtomicAdd, __HIPSPV_TWO)

#undef __HIPSPV_FORMAT
#undef __HIPSPV_ONE
#undef __HIPSPV_ONE_RAW
#undef __HIPSPV_TWO
#undef __HIPSPV_TWO_RAW
#undef __HIPSPV_NAMED
