// Barriers and memory fences.
#pragma once

#include <hipspv/atomics.h>
#include <hipspv/indices.h>

__HIPSPV_DEVICE void __syncthreads() { __hipspv::block_barrier(); }
__HIPSPV_DEVICE void __threadfence_block() { __hipspv::fence<__hipspv::scope::block>(); }
__HIPSPV_DEVICE void __threadfence() { __hipspv::fence<__hipspv::scope::device>(); }
__HIPSPV_DEVICE void __threadfence_system() { __hipspv::fence<__hipspv::scope::system>(); }

/// A barrier that returns how many threads of the block passed a value other than zero.
__HIPSPV_DEVICE int __syncthreads_count(int predicate) {
  // It is never cleared, since any thread that was to do so may have returned.
  __shared__ volatile unsigned votes;
  unsigned before = votes;
  __syncthreads();
  if (predicate) atomicAdd_block(const_cast<unsigned *>(&votes), 1);
  __syncthreads();
  return votes - before;
}
__HIPSPV_DEVICE int __syncthreads_and(int predicate) { return !__syncthreads_count(!predicate); }
__HIPSPV_DEVICE int __syncthreads_or(int predicate) { return !!__syncthreads_count(predicate); }
