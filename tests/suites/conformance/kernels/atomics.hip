// Every atomic, on every type, under contention in global and shared memory.
#include <hip/hip_bf16.h>
#include <hip/hip_fp16.h>

/// The cell that each operation works on.
enum Cell { Add, Sub, Min, Max, Exchange, Swap, And, Or, Xor, Cells };

/// Applies each operation once, and returns what the addition and the exchange saw.
template <class Value> static __device__ void apply(Value *cells, Value value, Value *seen) {
  seen[0] = atomicAdd(cells + Add, 1);
  seen[1] = atomicExch(cells + Exchange, value);
  atomicSub_system(cells + Sub, value);
  atomicMin(cells + Min, value);
  atomicMax(cells + Max, value);
  for (Value guess = 0, found; (found = atomicCAS(cells + Swap, guess, guess + value)) != guess;)
    guess = found;
  if constexpr (__is_integral(Value)) {
    atomicAnd(cells + And, value);
    atomicOr(cells + Or, value);
    atomicXor(cells + Xor, value);
  }
}

// `cells` has one set for the grid, then one for each block, which that block copies to shared
// memory and back. `seen` has two values for each thread, first from global then from shared memory.
#define CONTEND(name, Value)                                                                       \
  extern "C" __global__ void name(const Value *values, Value *cells, Value *seen) {                \
    __shared__ Value shared[Cells];                                                                \
    unsigned i = blockIdx.x * blockDim.x + threadIdx.x;                                            \
    Value *own = cells + Cells * (blockIdx.x + 1);                                                 \
    if (threadIdx.x < Cells) shared[threadIdx.x] = own[threadIdx.x];                               \
    __syncthreads();                                                                               \
    apply(cells, values[i], seen + 2 * i);                                                         \
    apply(shared, values[i], seen + 2 * (i + gridDim.x * blockDim.x));                             \
    __syncthreads();                                                                               \
    if (threadIdx.x < Cells) own[threadIdx.x] = shared[threadIdx.x];                               \
  }
CONTEND(contend_i32, int)
CONTEND(contend_u32, unsigned)
CONTEND(contend_i64, long long)
CONTEND(contend_u64, unsigned long long)
CONTEND(contend_f32, float)
CONTEND(contend_f64, double)

/// Counts with the wrapping and the 16-bit atomics. Neighbours in `narrow` share a word.
extern "C" __global__ void count_narrow(unsigned *wrapping, unsigned short *narrow) {
  atomicInc(wrapping, 99);
  atomicDec(wrapping + 1, 99);
  atomicAdd((__half *)narrow, 1);
  atomicAdd((__hip_bfloat16 *)narrow + 1, 0.5f);
  atomicAdd((__half2 *)narrow + 1, make_half2(2, -1));
  for (unsigned short guess = 0, found; (found = atomicCAS(narrow + 5, guess, guess + 3)) != guess;)
    guess = found;
}

/// Each block publishes a number behind a fence, and the last one to finish adds them up.
extern "C" __global__ void last_block_sums(unsigned *parts, unsigned *finished, unsigned *total) {
  parts[blockIdx.x] = blockIdx.x + 1;
  __threadfence_block();
  __threadfence();
  if (atomicAdd(finished, 1) + 1 < gridDim.x) return;
  __threadfence_system();
  for (unsigned block = 0; block < gridDim.x; ++block) *total += parts[block];
}
