#include <hip/hip_runtime.h>

constexpr int relaxed = __ATOMIC_RELAXED, ordered = __ATOMIC_SEQ_CST;
constexpr int agent = __HIP_MEMORY_SCOPE_AGENT;

/// Each of 64 threads updates the 12 `cells`, which are neighbours and start at 5.
template <class T> __device__ void update(T *cells) {
  T mine = threadIdx.x, one = 1, seen = __hip_atomic_load(cells + 4, ordered, agent);
  __hip_atomic_fetch_add(cells, one, relaxed, agent);
  __atomic_sub_fetch(cells + 1, one, ordered);
  __hip_atomic_fetch_min(cells + 2, T(mine - 9), relaxed, __HIP_MEMORY_SCOPE_WORKGROUP);
  __scoped_atomic_fetch_max(cells + 3, mine, __ATOMIC_ACQ_REL, __MEMORY_SCOPE_DEVICE);
  for (T next; next = seen + one, !__atomic_compare_exchange(cells + 4, &seen, &next, true, ordered, relaxed);) {}
  if (__hip_atomic_exchange(cells + 5, T(7), relaxed, agent) == 5) __atomic_fetch_add(cells + 6, one, relaxed);
  __hip_atomic_store(cells + 7, T(-2), __ATOMIC_RELEASE, agent);
  if constexpr (__is_integral(T)) {
    __sync_fetch_and_or(cells + 8, 1 << mine % 6);
    __sync_xor_and_fetch(cells + 9, mine == 3 ? 6 : 0);
    if (mine < 3) __atomic_fetch_nand(cells + 10, 12, ordered);
    __sync_bool_compare_and_swap(cells + 11, 5, 9);
  }
}

/// `out` gets the cells in global memory, and then those in shared memory.
template <class T> __global__ void update_cells(T *out) {
  __shared__ T cells[12];
  int me = threadIdx.x;
  if (me < 12) cells[me] = out[me] = 5;
  __syncthreads();
  update(out), update(cells);
  __syncthreads();
  if (me < 12) out[12 + me] = cells[me];
}
template __global__ void update_cells(signed char *);
template __global__ void update_cells(short *);
template __global__ void update_cells(int *);
template __global__ void update_cells(long long *);
template __global__ void update_cells(float *);
template __global__ void update_cells(double *);

struct Link { Link *next; };

/// Each of 64 threads pushes a link and takes a slot. The first then counts the links.
__global__ void chain_links(int *slots) {
  __shared__ Link links[64], *head;
  __shared__ int *cursor;
  if (threadIdx.x == 0) __atomic_store_n(&head, nullptr, relaxed), cursor = slots + 1;
  __syncthreads();
  Link *mine = links + threadIdx.x;
  if (threadIdx.x % 2) mine->next = __atomic_exchange_n(&head, mine, ordered);
  else while (mine->next = __atomic_load_n(&head, relaxed), !__sync_bool_compare_and_swap(&head, mine->next, mine)) {}
  *__atomic_fetch_add(&cursor, sizeof(int), relaxed) = 1;
  __atomic_thread_fence(ordered), __atomic_signal_fence(ordered);
  __syncthreads();
  if (threadIdx.x == 0) for (Link *link = head; link; link = link->next) ++*slots;
}
