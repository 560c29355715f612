#include <hip/hip_runtime.h>

/// A rectangle of the complex plane, as pixels.
struct View {
  float left;
  float top;
  /// The distance from one pixel to the next.
  float step;
  unsigned width;
  unsigned height;
};

/// Counts the iterations that each pixel takes to escape, up to `limit`.
__global__ void mandelbrot(View view, unsigned limit, unsigned *counts) {
  const unsigned column = blockIdx.x * blockDim.x + threadIdx.x;
  const unsigned row = blockIdx.y * blockDim.y + threadIdx.y;
  if (column >= view.width || row >= view.height) {
    return;
  }

  // Every multiply-add is fused by hand, so that every device rounds alike.
  const float cx = fmaf(column, view.step, view.left);
  const float cy = fmaf(row, -view.step, view.top);
  float x = 0, y = 0;
  unsigned count = 0;
  for (; count < limit && fmaf(x, x, y * y) <= 4; ++count) {
    const float next_x = fmaf(x, x, fmaf(-y, y, cx));
    y = fmaf(2 * x, y, cy);
    x = next_x;
  }
  counts[row * view.width + column] = count;
}
