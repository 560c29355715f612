// Atomic operations on global and shared memory. All are relaxed, and return the old value.
#pragma once

namespace __hipspv {

template <scope Scope, class Value>
__HIPSPV_DEVICE Value compare_exchange(Value *address, Value expected, Value desired) {
  auto seen = to_bits(expected);
  __scoped_atomic_compare_exchange_n((bits_of<Value> *)address, &seen, to_bits(desired), false,
                                     __ATOMIC_RELAXED, __ATOMIC_RELAXED, int(Scope));
  return bit_cast<Value>(seen);
}

/// Replaces the value with `change(value)`. It compares bits, so a NaN cannot keep it spinning.
template <scope Scope, class Value, class Change>
__HIPSPV_DEVICE when<sizeof(Value) >= 4, Value> update(Value *address, Change change) {
  auto *word = (bits_of<Value> *)address;
  // Only a first guess, so it does without the macro of this name.
  auto seen = (__scoped_atomic_load_n)(word, __ATOMIC_RELAXED, int(Scope));
  for (;;) {
    auto expected = seen;
    seen = compare_exchange<Scope>(word, expected, to_bits<Value>(change(bit_cast<Value>(seen))));
    if (seen == expected) return bit_cast<Value>(seen);
  }
}

/// Devices have no 16-bit atomics, so this updates the word around the value.
template <scope Scope, class Value, class Change>
__HIPSPV_DEVICE when<sizeof(Value) == 2, Value> update(Value *address, Change change) {
  u32 offset = uintptr_t(address) & 2, shift = 8 * offset;
  u32 old = update<Scope>((u32 *)((char *)address - offset), [=](u32 word) {
    u32 changed = to_bits<Value>(change(bit_cast<Value>(u16(word >> shift))));
    return (word & ~(0xffffu << shift)) | changed << shift;
  });
  return bit_cast<Value>(u16(old >> shift));
}

template <scope Scope, class Value> __HIPSPV_DEVICE Value exchange(Value *address, Value value) {
  return bit_cast<Value>(__scoped_atomic_exchange_n((bits_of<Value> *)address, to_bits(value),
                                                    __ATOMIC_RELAXED, int(Scope)));
}

/// Whether the target has an instruction to add a `Value` atomically. OpenCL drivers need not.
template <class Value> constexpr bool adds_natively() {
#ifdef __HIPSPV_AMDGCN
  return __is_arithmetic(Value);
#else
  return __is_integral(Value);
#endif
}

// Newer clangs assume that an atomic's memory is the GPU's own. On pinned or managed memory, an AMD
// GPU may drop the instructions that they then choose.
#if defined(__HIPSPV_AMDGCN) && __has_extension(clang_atomic_attributes)
#define __HIPSPV_ASSUMING(...) [[clang::atomic(__VA_ARGS__)]]
#else
#define __HIPSPV_ASSUMING(...)
#endif

template <scope Scope, class Value> __HIPSPV_DEVICE Value fetch_add(Value *address, Value value) {
  if constexpr (!adds_natively<Value>()) {
    return update<Scope>(address, [=](Value old) { return old + value; });
#ifdef __AMDGCN_UNSAFE_FP_ATOMICS__
  } else if constexpr (Scope != scope::system) {
    return __scoped_atomic_fetch_add(address, value, __ATOMIC_RELAXED, int(Scope));
#endif
  } else __HIPSPV_ASSUMING(fine_grained_memory, remote_memory) {
    return __scoped_atomic_fetch_add(address, value, __ATOMIC_RELAXED, int(Scope));
  }
}

// PCIe carries no atomics but add, exchange and compare, so for the whole system these are loops.
#define __HIPSPV_FETCH(operation, otherwise)                                                       \
  template <scope Scope, class Value>                                                              \
  __HIPSPV_DEVICE Value fetch_##operation(Value *address, Value value) {                           \
    if constexpr (__is_integral(Value) && Scope != scope::system)                                  \
      return __scoped_atomic_fetch_##operation(address, value, __ATOMIC_RELAXED, int(Scope));      \
    else return update<Scope>(address, [=](Value old) { return otherwise; });                      \
  }
__HIPSPV_FETCH(min, min_of(old, value))
__HIPSPV_FETCH(max, max_of(old, value))
__HIPSPV_FETCH(and, old & value)
__HIPSPV_FETCH(or, old | value)
__HIPSPV_FETCH(xor, old ^ value)

/// Adds with the hardware's instruction where there is one, which needs the GPU's own memory.
template <class Value> __HIPSPV_DEVICE Value add_unsafely(Value *address, Value value) {
  if constexpr (!adds_natively<Value>()) {
    return fetch_add<scope::device>(address, value);
  } else __HIPSPV_ASSUMING(no_fine_grained_memory, no_remote_memory, ignore_denormal_mode) {
    return __scoped_atomic_fetch_add(address, value, __ATOMIC_RELAXED, int(scope::device));
  }
}

/// `-value`, wrapping for the lowest integer.
template <class Value> __HIPSPV_DEVICE Value negated(Value value) {
  return __is_integral(Value) ? bit_cast<Value>(0 - to_bits(value)) : -value;
}

template <class Value> constexpr bool is_atomic_integer() {
  return __is_integral(Value) && (sizeof(Value) == 4 || sizeof(Value) == 8);
}
/// `Value`, if it is an integer that atomics take.
template <class Value> using atomic_integer = when<is_atomic_integer<Value>(), Value>;
/// `Value`, if it is an integer that atomics take, `float` or `double`.
template <class Value>
using atomic_number = when<is_atomic_integer<Value>() || __is_floating_point(Value), Value>;

} // namespace __hipspv

#define __HIPSPV_ATOMIC(name, kind, ...)                                                           \
  template <class Value>                                                                           \
  __HIPSPV_DEVICE Value name(Value *address, __hipspv::atomic_##kind<Value> value) {               \
    return __VA_ARGS__;                                                                            \
  }
#define __HIPSPV_BITWISE(name, operation, Scope)                                                   \
  __HIPSPV_ATOMIC(name, integer, __hipspv::fetch_##operation<Scope>(address, value))
#define __HIPSPV_WRAPPING(name, Scope, next)                                                       \
  __HIPSPV_REPLACEABLE __HIPSPV_DEVICE unsigned name(unsigned *address, unsigned limit) {          \
    return __hipspv::update<Scope>(address, [=](unsigned old) { return next; });                   \
  }

#define __HIPSPV_ATOMICS(suffix, Scope)                                                            \
  __HIPSPV_ATOMIC(atomicAdd##suffix, number, __hipspv::fetch_add<Scope>(address, value))           \
  __HIPSPV_ATOMIC(atomicSub##suffix, number,                                                       \
                  __hipspv::fetch_add<Scope>(address, __hipspv::negated(value)))                   \
  __HIPSPV_ATOMIC(atomicMin##suffix, number, __hipspv::fetch_min<Scope>(address, value))           \
  __HIPSPV_ATOMIC(atomicMax##suffix, number, __hipspv::fetch_max<Scope>(address, value))           \
  __HIPSPV_ATOMIC(atomicExch##suffix, number, __hipspv::exchange<Scope>(address, value))           \
  __HIPSPV_BITWISE(atomicAnd##suffix, and, Scope)                                                  \
  __HIPSPV_BITWISE(atomicOr##suffix, or, Scope)                                                    \
  __HIPSPV_BITWISE(atomicXor##suffix, xor, Scope)                                                  \
  __HIPSPV_WRAPPING(atomicInc##suffix, Scope, old >= limit ? 0 : old + 1)                          \
  __HIPSPV_WRAPPING(atomicDec##suffix, Scope, old == 0 || old > limit ? limit : old - 1)           \
  template <class Value>                                                                           \
  __HIPSPV_DEVICE Value atomicCAS##suffix(Value *address, __hipspv::atomic_number<Value> expected, \
                                          __hipspv::same<Value> desired) {                         \
    return __hipspv::compare_exchange<Scope>(address, expected, desired);                          \
  }                                                                                                \
  __HIPSPV_REPLACEABLE __HIPSPV_DEVICE __hipspv::u16 atomicCAS##suffix(                            \
      __hipspv::u16 *address, __hipspv::u16 expected, __hipspv::u16 desired) {                     \
    return __hipspv::update<Scope>(address,                                                        \
                                   [=](auto old) { return old == expected ? desired : old; });     \
  }

__HIPSPV_ATOMICS(, __hipspv::scope::device)
__HIPSPV_ATOMICS(_block, __hipspv::scope::block)
__HIPSPV_ATOMICS(_system, __hipspv::scope::system)

// ROCm's names for choosing between a hardware instruction and a loop.
__HIPSPV_ATOMIC(safeAtomicAdd, number, atomicAdd(address, value))
__HIPSPV_ATOMIC(safeAtomicMin, number, atomicMin(address, value))
__HIPSPV_ATOMIC(safeAtomicMax, number, atomicMax(address, value))
__HIPSPV_ATOMIC(unsafeAtomicAdd, number, __hipspv::add_unsafely(address, value))
__HIPSPV_ATOMIC(unsafeAtomicMin, number, atomicMin(address, value))
__HIPSPV_ATOMIC(unsafeAtomicMax, number, atomicMax(address, value))
