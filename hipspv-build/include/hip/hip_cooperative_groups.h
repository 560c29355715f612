// Cooperative groups: the thread block, and tiles of it up to the size of a warp.
#pragma once

#include <hip/hip_runtime.h>

namespace __hipspv {
__HIPSPV_DEVICE u32 block_threads() { return blockDim.x * blockDim.y * blockDim.z; }
} // namespace __hipspv

namespace cooperative_groups {

/// A block or a tile, whichever it was made from.
class thread_group {
public:
  __HIPSPV_DEVICE unsigned size() const { return tile_ ? tile_ : __hipspv::block_threads(); }
  __HIPSPV_DEVICE unsigned num_threads() const { return size(); }
  __HIPSPV_DEVICE unsigned thread_rank() const {
    return tile_ ? __hipspv::thread_rank() & (tile_ - 1) : __hipspv::thread_rank();
  }
  __HIPSPV_DEVICE bool is_valid() const { return true; }
  __HIPSPV_DEVICE void sync() const { tile_ ? __syncwarp() : __syncthreads(); }

protected:
  __HIPSPV_DEVICE explicit thread_group(unsigned tile) : tile_(tile) {}

private:
  /// The size of the tile, or zero for the whole block.
  unsigned tile_;

  friend __device__ thread_group tiled_partition(const thread_group &, unsigned);
};

class thread_block : public thread_group {
public:
  static __HIPSPV_DEVICE unsigned size() { return __hipspv::block_threads(); }
  static __HIPSPV_DEVICE unsigned num_threads() { return size(); }
  static __HIPSPV_DEVICE unsigned thread_rank() { return __hipspv::thread_rank(); }
  static __HIPSPV_DEVICE dim3 group_index() { return blockIdx; }
  static __HIPSPV_DEVICE dim3 thread_index() { return threadIdx; }
  static __HIPSPV_DEVICE dim3 group_dim() { return blockDim; }
  static __HIPSPV_DEVICE dim3 dim_threads() { return blockDim; }
  static __HIPSPV_DEVICE void sync() { __syncthreads(); }

private:
  __HIPSPV_DEVICE thread_block() : thread_group(0) {}

  friend __device__ thread_block this_thread_block();
};

/// `Size` neighbouring threads. `Parent` is there for compatibility: every tile converts to the
/// type without it.
template <unsigned Size, class Parent = void> class thread_block_tile;

template <unsigned Size> class thread_block_tile<Size, void> : public thread_group {
  static_assert(Size > 0 && (Size & (Size - 1)) == 0, "a tile's size must be a power of two");
  // The host pass cannot know the warp size. The device passes check it.
#if __HIPSPV_ON_DEVICE
  static_assert(Size <= __hipspv::smallest_warp, "a tile cannot be larger than this target's warp");
#endif

public:
  __HIPSPV_DEVICE explicit thread_block_tile(const thread_group &parent)
      : thread_group(Size), parent_size_(parent.size()), parent_rank_(parent.thread_rank()) {}

  static __HIPSPV_BOTH constexpr unsigned size() { return Size; }
  static __HIPSPV_BOTH constexpr unsigned num_threads() { return Size; }
  static __HIPSPV_DEVICE unsigned thread_rank() { return __hipspv::thread_rank() % Size; }
  static __HIPSPV_DEVICE void sync() { __syncwarp(); }
  __HIPSPV_DEVICE unsigned meta_group_size() const { return (parent_size_ + Size - 1) / Size; }
  __HIPSPV_DEVICE unsigned meta_group_rank() const { return parent_rank_ / Size; }

#define __HIPSPV_TILE_SHUFFLE(name)                                                                \
  template <class Value> __HIPSPV_DEVICE Value name(Value value, unsigned by) const {              \
    return __##name(value, by, Size);                                                              \
  }
  __HIPSPV_TILE_SHUFFLE(shfl)
  __HIPSPV_TILE_SHUFFLE(shfl_up)
  __HIPSPV_TILE_SHUFFLE(shfl_down)
  __HIPSPV_TILE_SHUFFLE(shfl_xor)

  // In the masks that these return, bit 0 is the tile's first thread.
  __HIPSPV_DEVICE unsigned long long ballot(int predicate) const {
    return __ballot_sync(lanes(), predicate) >> first_lane();
  }
  __HIPSPV_DEVICE int any(int predicate) const { return __any_sync(lanes(), predicate); }
  __HIPSPV_DEVICE int all(int predicate) const { return __all_sync(lanes(), predicate); }
  template <class Value> __HIPSPV_DEVICE unsigned long long match_any(Value value) const {
    return __match_any_sync(lanes(), value) >> first_lane();
  }
  template <class Value>
  __HIPSPV_DEVICE unsigned long long match_all(Value value, int &all_match) const {
    return __match_all_sync(lanes(), value, &all_match) >> first_lane();
  }

private:
  static __HIPSPV_DEVICE unsigned first_lane() { return __lane_id() & ~(Size - 1); }
  static __HIPSPV_DEVICE unsigned long long lanes() { return ~0ull >> (64 - Size) << first_lane(); }

  unsigned parent_size_, parent_rank_;
};

template <unsigned Size, class Parent> class thread_block_tile : public thread_block_tile<Size> {
public:
  using thread_block_tile<Size>::thread_block_tile;
};

__HIPSPV_DEVICE thread_block this_thread_block() { return {}; }

template <unsigned Size, class Parent>
__HIPSPV_DEVICE thread_block_tile<Size, Parent> tiled_partition(const Parent &parent) {
  return thread_block_tile<Size, Parent>(parent);
}

__HIPSPV_DEVICE thread_group tiled_partition(const thread_group &, unsigned size) {
  bool fits_a_warp = size > 0 && (size & (size - 1)) == 0 && size <= unsigned(warpSize);
  if (!fits_a_warp) abort();
  return thread_group(size);
}

template <class Group> __HIPSPV_DEVICE void sync(const Group &group) { group.sync(); }
template <class Group> __HIPSPV_DEVICE unsigned group_size(const Group &group) {
  return group.size();
}
template <class Group> __HIPSPV_DEVICE unsigned thread_rank(const Group &group) {
  return group.thread_rank();
}

#define __HIPSPV_NO_GROUP(Group, factory)                                                          \
  class Group : public thread_group {};                                                            \
  __device__ Group factory() __attribute__((                                                       \
      unavailable("the built-in headers have blocks and tiles only; ROCm's have this group")));
__HIPSPV_NO_GROUP(grid_group, this_grid)
__HIPSPV_NO_GROUP(multi_grid_group, this_multi_grid)
__HIPSPV_NO_GROUP(coalesced_group, coalesced_threads)

} // namespace cooperative_groups
