// Every form of kernel, variable and host function. Each kernel stores a number that shows who ran.
#include "shared.h"

constexpr int OWN = 1;
struct Local {
  int value;
};
static __global__ void own(Local local, int *out) { *out = OWN * local.value; }

extern "C" __global__ void unmangled(int *out) { *out = 1; }

/**
 * @brief Stores 2 in out[0]. */ /** A comment cannot add code: "] fn injected() {} // \
 *
 *     assert!(false);
 *
 * ```
 * assert!(false);
 * ```
 * @param out Where it goes.
 */
__global__ void documented(int *out) { *out = 2; }

namespace outer {
namespace inner {
__global__ void nested(Point point, int *out) { *out = point.x; }
} // namespace inner
inline namespace v2 {
__global__ void versioned(int *out) { *out = 4; }
} // namespace v2
} // namespace outer

namespace {
__global__ void hidden(int *out) { *out = 5; }
} // namespace

struct Holder {
  static constexpr int SIZE = 6;
  static __global__ void member(int *out) { *out = SIZE; }
};

__global__ void overloaded(int, int *out) { *out = 7; }
__global__ void overloaded(float, int *out) { *out = 8; }
__global__ void qualified(const int *, int *out) { *out = 9; }
__global__ void qualified(int *, int *out) { *out = 10; }

#define MAKE(name, value)                                                                          \
  __global__ void __launch_bounds__(TILE * 2) made_##name(int *out) { *out = value; }
MAKE(by_macro, 11)

template <class T, int N, Op O = Op::Add> __global__ void __launch_bounds__(N * 2) reduce(T *out) {
  *out = N + int(O);
}
template __global__ void reduce<int, 12>(int *);
template <> __global__ void reduce<int, 13>(int *out) { *out = -13; }
template <class... T> __global__ void pack(int *out, T... values) { *out = (values + ...); }
[[maybe_unused]] static void instantiate() {
  (void)&reduce<int, 4, Op::Multiply>;
  (void)&pack<char, short>;
}

namespace mod {
__global__ void match(int type, int self, int stream, int launch, int *out) {
  *out = type + 10 * self + 100 * stream + 1000 * launch;
}
} // namespace mod
__global__ void größe(int länge, int BLOCK, int *out) { *out = länge * BLOCK; }

template <class F> __global__ void apply(F function, int *out) { *out = function(); }

/// How often `count` has run.
__device__ int counter = 100;
__constant__ Point corners[2];
static __device__ int folded;
__global__ void count(int *out) { *out = ++counter + corners[1].y + folded; }

struct Request {
  const char *name;
  int (*callback)(int);
};

/// Launches a kernel that Rust cannot call.
extern "C" int apply_lambda(int value, int *out, hipStream_t stream) {
  apply<<<1, 1, 0, stream>>>([=] __device__() { return 2 * value; }, out);
  return hipGetLastError();
}
extern "C" int ask(const Request *request, Point point) {
  return request->callback(request->name[0]) + point.y;
}
extern "C" size_t länge(const char *text) { return __builtin_strlen(text); }
