// Each way in which a type gets a default value.
#include <hip/hip_runtime.h>
#include <hip/hip_fp16.h>

#include <array>
#include <utility>

enum class Mode : short { Off, Fast = -3 };
constexpr float half_of(float x) { return x / 2; }

struct Params {
  int n;
  float scale = 1.0f;
  double bias{-0.25};
  bool is_on = true;
  Mode mode = Mode::Fast;
  float derived = half_of(scale) + 2;
  const float *data = nullptr;
};
struct Nested {
  char tag;
  Params one, many[3][2], given = {7, 8};
  dim3 size;
};
struct First { int x = 1, y = 2; };
struct Second { long z = 3; };
struct Derived : First, Second { int x = 4; };
struct Tables {
  short some[4] = {1, -2};
  char text[6] = "abc";
  std::array<int, 2> pair{{5, 6}};
  float4 colour = {1, 2, 3, 4};
  float large[10000] = {};
  First crowd[5000];
};
struct Bits {
  unsigned a : 3, : 2;
  int b : 9;
  bool c : 1;
  __device__ constexpr Bits() : a(5), b(-7), c(true) {}
};
struct Partial {
  int n;
  float scale = 2;
  Partial() = default;
  __device__ Partial(int n) : n(n) {}
};
class Squares {
  int at[8];

public:
  constexpr explicit Squares(int first = 2) : at() {
    for (int i = 0; i < 8; i++) at[i] = (first + i) * (first + i);
  }
};
template <class T, int N> struct Filter {
  struct Tap { T weight = N; };
  T gain = T(1) / N;
  Tap taps[N];
};
template <class T> struct Filter<T *, 0> { int size = sizeof(T); };
struct Unions {
  union { int i; float f = 2; };
  struct { int inner = 9; } unnamed[2];
};
struct __attribute__((packed)) Packed { char c = 1; int i = 0x01020304; };
struct Spaced { char c = 1; alignas(32) int i = 2; };
typedef struct { int n; First first; } Typedef;
namespace app {
namespace {
struct config { int level = 11; };
}
} // namespace app
struct hidden { int level = 12; };
__device__ int hidden;

// Zeros will do where C++ gives nothing.
struct Idle { float x; __device__ Idle() {} };
struct Explicit { int x; __device__ Explicit(int x) : x(x) {} };
struct Holder { Idle idle; int n; };

// Plain numbers need no constant constructor around them.
struct Ray { Idle origin; float far = 1e30; short bounces = 8.5; mutable bool is_new{true}; };
struct Owner { int count = -1; Mode mode = Mode::Fast; __device__ Owner(int) {} __device__ ~Owner() {} };

__global__ void use(Params *, Nested *, Derived *, Tables *, Bits *, Squares *, Filter<float, 4>,
                    Filter<double *, 0>, Partial *, Unions *, Packed *, Spaced *, Typedef *, app::config *,
                    struct hidden *, Explicit *, Holder *, Ray *, Owner *) {}
__global__ void use_library(std::pair<First, int>) {}

__global__ void scaled(Params params, float *x) { *x = 3 * params.scale; }

// These have no one constant.
__device__ int somewhere;
struct Runs { int x; __device__ Runs() : x(threadIdx.x) {} };
struct HasRuns { char c; alignas(16) Runs runs; };
struct Points { int *at = &somewhere; };
struct Varies {
#ifdef __gfx1100__
  int lanes = 32;
#else
  int lanes = 1;
#endif
};
__global__ void lack(HasRuns, Points, Varies) {}
