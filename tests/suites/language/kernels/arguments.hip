#include <hip/hip_runtime.h>

__global__ void narrow_arguments(bool yes, signed char byte, bool no, unsigned short word, short negative, long long *out) {
  out[0] = yes, out[1] = byte, out[2] = no, out[3] = word, out[4] = negative;
}

struct View {
  char tag;
  const int *values;
  const int *const *rows;
};

__global__ void follow_pointers(View view, int *out) {
  out[threadIdx.x] = view.tag + view.values[threadIdx.x] + view.rows[threadIdx.x][1];
}

struct Tally {
  int counts[4];
};

/// Each thread changes its own copy of the argument.
__global__ void change_argument(Tally tally, int *out) {
  tally.counts[threadIdx.x % 4] += 100;
  out[threadIdx.x] = tally.counts[out[threadIdx.x]];
}

static __global__ void static_kernel(int *out) { *out += 1; }
namespace {
__global__ void anonymous_kernel(int *out) { *out += 10; }
} // namespace

namespace layouts {

struct TailPadded {
  double first;
  char last;
};
struct __attribute__((packed)) Packed {
  char first;
  long long second;
  short third;
};
struct alignas(64) OverAligned {
  char first;
  alignas(32) int second;
};
union Overlaid {
  TailPadded padded;
  unsigned char bytes[16];
};
struct BitFields {
  unsigned low : 3, middle : 17;
  char between;
  long long high : 40;
};
struct Empty {};
template <int Count> struct Large {
  short values[Count];
};

__device__ __attribute__((noinline)) void copy_out(unsigned char *&out, const void *from, size_t size, size_t alignment) {
  *out++ = reinterpret_cast<uintptr_t>(from) % alignment;
  memcpy(out, from, size);
  out += size;
}

/// Writes, for each argument, how far it is from being aligned and then its bytes.
template <class... Types> __global__ void echo(unsigned char *out, Types... values) {
  (copy_out(out, &values, sizeof(Types), alignof(Types)), ...);
}

template <class... Types> int bytes_lost(Types... values) {
  constexpr size_t total = ((sizeof(Types) + 1) + ...);
  unsigned char sent[total], received[total] = {}, *next = sent, *out = nullptr;
  auto fill = [&](void *value, size_t size) {
    *next++ = 0;
    for (size_t i = 0; i < size; ++i, ++next) *next = (next - sent) % 251 + 1;
    __builtin_memcpy(value, next - size, size);
  };
  (fill(&values, sizeof(Types)), ...);
  void *arguments[] = {&out, &values...};
  if (hipMalloc(&out, total) || hipLaunchKernel((const void *)echo<Types...>, 1, 1, arguments, 0, nullptr) ||
      hipMemcpy(received, out, total, hipMemcpyDeviceToHost) || hipFree(out))
    return -1;
  int lost = 0;
  for (size_t i = 0; i < total; ++i) lost += sent[i] != received[i];
  return lost;
}

} // namespace layouts

/// These return how many bytes did not arrive as they were sent, or -1 if a call failed.
extern "C" int bytes_lost_of_awkward_structs() {
  using namespace layouts;
  return bytes_lost(TailPadded(), char(), Packed(), OverAligned(), Empty(), Overlaid(), BitFields(), float3(), double4());
}
extern "C" int bytes_lost_of_large_structs() {
  using namespace layouts;
  return bytes_lost(Large<301>(), int(), Large<1000>(), OverAligned(), Large<400>());
}
