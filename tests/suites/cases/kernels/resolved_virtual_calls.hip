// It takes the optimisations of memory to resolve these calls, and they must still heed barriers.
#include "check.h"

struct Shape {
  int width, height;
  __device__ virtual int area() const = 0;
};
struct Box : Shape {
  __device__ Box(int side) { width = side, height = 2 * side; }
  __device__ int area() const override { return width * height; }
};

__device__ __attribute__((noinline)) int from_neighbour(int *__restrict__ s, int t, int value) {
  s[t] = value;
  __syncthreads();
  int first = s[t + 1];
  __syncthreads();
  s[t] = 1000;
  __syncthreads();
  return first + s[t + 1];
}

__global__ void areas(int *out) {
  __shared__ int s[65];
  int t = threadIdx.x;
  Box box(t);
  const Shape &shape = box;
  out[t] = 1;
  out[t] = from_neighbour(s, t, shape.area());
}

extern "C" int run() {
  return wrong_values(areas, 1, 64, 63, [](int t) { return 1000 + 2 * (t + 1) * (t + 1); });
}
