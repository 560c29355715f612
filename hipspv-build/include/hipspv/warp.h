// Shuffles, votes and reductions among the threads of a warp.
#pragma once

// The host pass is told the size of every target's warps, unless that is 32. It is told zero if
// they differ and host code asks.
#if defined(__HIPSPV_HOST_WARP_SIZE) && __HIPSPV_HOST_WARP_SIZE > 0
static constexpr int warpSize = __HIPSPV_HOST_WARP_SIZE;
#elif defined(__HIPSPV_WARP_SIZE) && !defined(__HIPSPV_HOST_WARP_SIZE)
static constexpr int warpSize = __HIPSPV_WARP_SIZE;
#else
#include <hip/hip_runtime_api.h>

/// On the host it is the current device's, and no constant.
static constexpr struct __hipspv_varying_warp_size {
#ifdef __HIPSPV_WARP_SIZE
  __HIPSPV_DEVICE constexpr operator int() const { return __HIPSPV_WARP_SIZE; }
  // The host must not copy it, or `printf` would take the object for a number.
  __hipspv_varying_warp_size() = default;
  __device__ __hipspv_varying_warp_size(const __hipspv_varying_warp_size &) = default;
  __host__ __attribute__((unavailable("the targets' warps differ in size: write int(warpSize)")))
  __hipspv_varying_warp_size(const __hipspv_varying_warp_size &) = default;
#else
  __HIPSPV_DEVICE operator int() const { return __builtin_amdgcn_wavefrontsize(); }
#endif
  __host__ operator int() const {
    int device = 0, size = 32;
    if (hipGetDevice(&device) == hipSuccess)
      (void)hipDeviceGetAttribute(&size, hipDeviceAttributeWarpSize, device);
    return size;
  }
  __host__ operator dim3() const { return dim3(operator int()); }
} warpSize{};
#endif

namespace __hipspv {

/// The fewest lanes that this target's warps can have.
#if __HIPSPV_WARP_SIZE == 64
constexpr unsigned smallest_warp = 64;
#else
constexpr unsigned smallest_warp = 32;
#endif

/// `Value` as a shuffle takes it: small integers are promoted, as they are for ROCm's overloads.
template <class Value, bool = __is_integral(Value)> struct promoted { using type = Value; };
template <class Value> struct promoted<Value, true> { using type = decltype(+Value()); };
template <class Value> using shuffled = typename promoted<Value>::type;

/// The `value` of the thread in lane `source`.
template <class Value> __HIPSPV_DEVICE Value shuffle(Value value, u32 source) {
  static_assert(__is_trivially_copyable(Value), "only trivially copyable values can be shuffled");
  u32 words[(sizeof(Value) + 3) / 4] = {};
  __builtin_memcpy(words, &value, sizeof(Value));
#pragma unroll
  for (u32 &word : words) word = shuffle_word(word, source);
  __builtin_memcpy(&value, words, sizeof(Value));
  return value;
}

// Which lane the lane `own` reads in each kind of shuffle, in segments of `width` lanes.
__HIPSPV_DEVICE u32 lane_at(u32 own, u32 index, u32 width) {
  return (own & ~(width - 1)) | (index & (width - 1));
}
__HIPSPV_DEVICE u32 lane_below(u32 own, u32 delta, u32 width) {
  return delta <= (own & (width - 1)) ? own - delta : own;
}
__HIPSPV_DEVICE u32 lane_above(u32 own, u32 delta, u32 width) {
  return delta < width - (own & (width - 1)) ? own + delta : own;
}
__HIPSPV_DEVICE u32 lane_across(u32 own, u32 flip, u32 width) {
  return (own ^ flip) <= (own | (width - 1)) ? own ^ flip : own;
}

/// The lanes that a `_sync` function's mask names.
template <class Mask> __HIPSPV_DEVICE u64 lanes(Mask mask) {
#if __HIPSPV_WARP_SIZE != 32
  static_assert(sizeof(Mask) == 8, "this target's warps can have 64 lanes: pass a 64-bit mask");
#endif
  return mask;
}

/// Folds the `value` of each active lane in `mask` into `total`, with `step(total, value, lane)`.
template <class Total, class Value, class Step>
__HIPSPV_DEVICE Total fold_lanes(u64 mask, Value value, Total total, Step step) {
  mask &= ballot(true);
  for (int source = 0; source < warpSize; ++source) {
    Value theirs = shuffle(value, source);
    if (mask >> source & 1) total = step(total, theirs, source);
  }
  return total;
}

} // namespace __hipspv

__HIPSPV_DEVICE unsigned __lane_id() { return __hipspv::lane(); }
__HIPSPV_DEVICE unsigned long long __lanemask_eq() { return 1ull << __lane_id(); }
__HIPSPV_DEVICE unsigned long long __lanemask_lt() { return __lanemask_eq() - 1; }
__HIPSPV_DEVICE unsigned long long __lanemask_gt() {
  return ~1ull << __lane_id() & ~0ull >> (64 - warpSize);
}
__HIPSPV_REPLACEABLE __HIPSPV_DEVICE void __syncwarp(unsigned long long = ~0ull) {
  __hipspv::warp_barrier();
}

// A shuffle's mask only says who takes part, which the hardware knows already.
#define __HIPSPV_SHUFFLE(name, source)                                                             \
  template <class Value>                                                                           \
  __HIPSPV_DEVICE __hipspv::shuffled<Value> name(Value value, unsigned by, int width = warpSize) { \
    unsigned lane = __hipspv::source(__lane_id(), by, min(width, int(warpSize)));                  \
    return __hipspv::shuffle<__hipspv::shuffled<Value>>(value, lane);                              \
  }                                                                                                \
  template <class Value>                                                                           \
  __HIPSPV_DEVICE __hipspv::shuffled<Value> name##_sync(unsigned long long, Value value,           \
                                                        unsigned by, int width = warpSize) {       \
    return name(value, by, width);                                                                 \
  }
__HIPSPV_SHUFFLE(__shfl, lane_at)
__HIPSPV_SHUFFLE(__shfl_up, lane_below)
__HIPSPV_SHUFFLE(__shfl_down, lane_above)
__HIPSPV_SHUFFLE(__shfl_xor, lane_across)

__HIPSPV_DEVICE unsigned long long __ballot(int predicate) { return __hipspv::ballot(predicate); }
__HIPSPV_DEVICE unsigned long long __ballot64(int predicate) { return __ballot(predicate); }
__HIPSPV_REPLACEABLE __HIPSPV_DEVICE unsigned long long __activemask() { return __ballot(1); }
__HIPSPV_DEVICE int __any(int predicate) { return __ballot(predicate) != 0; }
__HIPSPV_DEVICE int __all(int predicate) { return !__any(!predicate); }

template <class Mask> __HIPSPV_DEVICE unsigned long long __ballot_sync(Mask mask, int predicate) {
  return __ballot(predicate) & __hipspv::lanes(mask);
}
template <class Mask> __HIPSPV_DEVICE int __any_sync(Mask mask, int predicate) {
  return __ballot_sync(mask, predicate) != 0;
}
template <class Mask> __HIPSPV_DEVICE int __all_sync(Mask mask, int predicate) {
  return !__any_sync(mask, !predicate);
}

template <class Mask, class Value>
__HIPSPV_DEVICE unsigned long long __match_any_sync(Mask mask, Value value) {
  auto mine = __hipspv::to_bits<__hipspv::shuffled<Value>>(value);
  return __hipspv::fold_lanes(
      __hipspv::lanes(mask), mine, 0ull,
      [=](auto matches, auto theirs, int lane) { return matches | uint64_t(theirs == mine) << lane; });
}
template <class Mask, class Value>
__HIPSPV_DEVICE unsigned long long __match_all_sync(Mask mask, Value value, int *all_match) {
  unsigned long long members = __ballot_sync(mask, 1);
  *all_match = __match_any_sync(mask, value) == members;
  return *all_match ? members : 0;
}
template <class Value> __HIPSPV_DEVICE unsigned long long __match_any(Value value) {
  return __match_any_sync(~0ull, value);
}
template <class Value> __HIPSPV_DEVICE unsigned long long __match_all(Value value, int *all_match) {
  return __match_all_sync(~0ull, value, all_match);
}

#define __HIPSPV_REDUCE(name, first, combined)                                                     \
  template <class Mask, class Value>                                                               \
  __HIPSPV_DEVICE __hipspv::shuffled<Value> __reduce_##name##_sync(Mask mask, Value value) {       \
    return __hipspv::fold_lanes(__hipspv::lanes(mask), value, __hipspv::shuffled<Value>(first),    \
                                [](auto a, auto b, int) { return combined; });                     \
  }
__HIPSPV_REDUCE(add, 0, a + b)
__HIPSPV_REDUCE(xor, 0, a ^ b)
__HIPSPV_REDUCE(and, value, a & b)
__HIPSPV_REDUCE(or, value, a | b)
__HIPSPV_REDUCE(min, value, min(a, b))
__HIPSPV_REDUCE(max, value, max(a, b))
