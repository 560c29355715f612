#include <hip/hip_runtime.h>

/// The side of the square of results that one block computes.
constexpr unsigned TILE = 16;

/// The sizes in the product of a `rows` by `inner` matrix and an `inner` by `columns` one.
struct Shape {
  unsigned rows;
  unsigned inner;
  unsigned columns;
};

/// Sets `c` to `a * b`. All three are row-major. Blocks must be `TILE` by `TILE`.
__global__ __launch_bounds__(TILE * TILE)
void matmul(Shape shape, const float *a, const float *b, float *c) {
  __shared__ float a_tile[TILE][TILE];
  __shared__ float b_tile[TILE][TILE];

  const unsigned x = threadIdx.x, y = threadIdx.y;
  const unsigned row = blockIdx.y * TILE + y;
  const unsigned column = blockIdx.x * TILE + x;

  float sum = 0;
  for (unsigned start = 0; start < shape.inner; start += TILE) {
    // Each thread fetches one element of each tile, and then uses a row and a column of them.
    const bool in_a = row < shape.rows && start + x < shape.inner;
    const bool in_b = column < shape.columns && start + y < shape.inner;
    a_tile[y][x] = in_a ? a[row * shape.inner + start + x] : 0;
    b_tile[y][x] = in_b ? b[(start + y) * shape.columns + column] : 0;
    __syncthreads();

    for (unsigned k = 0; k < TILE; ++k) {
      sum += a_tile[y][k] * b_tile[k][x];
    }
    __syncthreads();
  }

  if (row < shape.rows && column < shape.columns) {
    c[row * shape.columns + column] = sum;
  }
}
