#include <hip/hip_runtime.h>

namespace globals {

__device__ int counter = 40;
__constant__ float weights[4] = {0.5f, 1.5f, 2.5f, 3.5f};
__device__ unsigned zeros[100000];

__global__ void count_and_weigh(float *out) {
  static int calls = 10;
  out[0] = ++counter;
  out[1] = ++calls;
  out[2] = weights[calls % 4];
  out[3] = zeros[99999]++;
}

} // namespace globals

namespace {

struct Node {
  char tag;
  const Node *next;
  int *target;
  const char *name;
};

struct __attribute__((packed)) Odd {
  char first;
  long long second;
};

struct Shape {
  __device__ virtual int sides() const { return 0; }
};
struct Square final : Shape {
  __device__ int sides() const override { return 4; }
};

} // namespace

namespace linked {

__device__ int table[4] = {10, 11, 12, 13};
__device__ int *third = &table[2];

} // namespace linked

static __device__ Node ring[2] = {{'a', &ring[1], &linked::table[1], "first"}, {'b', ring, linked::table + 3, &"second"[3]}};
static __device__ Odd odd[2] = {{1, -2}, {3, 1ll << 40}};
template <int N> __device__ int instance = N;
// More elements than one SPIR-V instruction can hold.
#define TEN_TIMES(...) __VA_ARGS__ __VA_ARGS__ __VA_ARGS__ __VA_ARGS__ __VA_ARGS__ __VA_ARGS__ __VA_ARGS__ __VA_ARGS__ __VA_ARGS__ __VA_ARGS__
static __device__ const char long_text[] = TEN_TIMES(TEN_TIMES(TEN_TIMES(TEN_TIMES("1234567")))) "end";
constexpr short primes[] = {2, 3, 5, 7, 11};

__device__ __attribute__((noinline)) int sides_of(const Square &square) { return square.sides(); }

/// `one` is 1, which the compiler cannot know.
__global__ void follow_initializers(int one, long long *out) {
  const char *const words[] = {"no", "yes"};
  Square squares[2];
  linked::table[2] += one;
  ring[one].tag += one;
  odd[one].first += one;
  *out++ = *linked::third;
  *out++ = ring[one].next->next->tag;
  *out++ = *ring[one].target;
  *out++ = ring[one].name[0];
  *out++ = odd[one].first + odd[one].second + odd[one - 1].second;
  *out++ = instance<5> += one;
  *out++ = primes[one + 3];
  *out++ = words[one][2];
  *out++ = long_text[70000 + one];
  *out++ = sides_of(squares[one]);
}
