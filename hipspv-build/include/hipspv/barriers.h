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
  __shared__ int votes;
  if (__hipspv::thread_rank() == 0) votes = 0;
  __syncthreads();
  if (predicate) atomicAdd_block(&votes, 1);
  __syncthreads();
  int count = votes;
  // The next call must not clear the count while a thread has yet to read it.
  __syncthreads();
  return count;
}
__HIPSPV_DEVICE int __syncthreads_and(int predicate) { return !__syncthreads_count(!predicate); }
__HIPSPV_DEVICE int __syncthreads_or(int predicate) { return !!__syncthreads_count(predicate); }
