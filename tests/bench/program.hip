// A HIP program, for hipspv and for hipcc: the cost of <<<>>>, and six kinds of kernel.
#include "saxpy.hip"
#include "timing.h"

constexpr int side = 512, count = 1 << 22;

__global__ void matmul(const float *a, const float *b, float *c) {
  __shared__ float left[16][16], right[16][16];
  int x = threadIdx.x, y = threadIdx.y, row = blockIdx.y * 16 + y, column = blockIdx.x * 16 + x;
  float sum = 0;
  for (int start = 0; start < side; start += 16) {
    left[y][x] = a[row * side + start + x];
    right[y][x] = b[(start + y) * side + column];
    __syncthreads();
    for (int i = 0; i < 16; ++i) sum += left[y][i] * right[i][x];
    __syncthreads();
  }
  c[row * side + column] = sum;
}

__global__ void mandelbrot(float *steps) {
  int column = blockIdx.x * 16 + threadIdx.x, row = blockIdx.y * 16 + threadIdx.y, step = 0;
  float cx = column * 3.0f / side - 2, cy = row * 3.0f / side - 1.5f, x = 0, y = 0;
  for (; step < 256 && x * x + y * y < 4; ++step) {
    float next = x * x - y * y + cx;
    y = 2 * x * y + cy, x = next;
  }
  steps[row * side + column] = step;
}

__global__ void reduce(int n, const float *x, float *total) {
  __shared__ float partial[256];
  int i = blockIdx.x * 256 + threadIdx.x;
  partial[threadIdx.x] = i < n ? x[i] : 0;
  for (unsigned step = 128; step > 0; step /= 2) {
    __syncthreads();
    if (threadIdx.x < step) partial[threadIdx.x] += partial[threadIdx.x + step];
  }
  if (threadIdx.x == 0) atomicAdd(total, partial[0]);
}

__device__ float warp_sum(float value) {
  for (int step = warpSize / 2; step > 0; step /= 2) value += __shfl_down(value, step);
  return value;
}

__global__ void reduce_by_shuffles(int n, const float *x, float *total) {
  __shared__ float partial[32];
  int i = blockIdx.x * 256 + threadIdx.x, lane = threadIdx.x % warpSize, warp = threadIdx.x / warpSize;
  float sum = warp_sum(i < n ? x[i] : 0);
  if (lane == 0) partial[warp] = sum;
  __syncthreads();
  if (warp == 0) sum = warp_sum(lane < 256 / warpSize ? partial[lane] : 0);
  if (threadIdx.x == 0) atomicAdd(total, sum);
}

__global__ void maths(int n, const float *x, float *y) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) y[i] = sqrtf(x[i] + i) * expf(-x[i]) + sinf(0.001f * i) * logf(2 + x[i]);
}

extern "C" void time_kernels() {
  float *x, *y;
  std::vector<float> ones(count, 1);
  for (float **buffer : {&x, &y}) {
    CHECK(hipMalloc(buffer, count * sizeof(float)));
    CHECK(hipMemcpy(*buffer, ones.data(), count * sizeof(float), hipMemcpyHostToDevice));
  }
  auto finish = [] { CHECK(hipGetLastError()), CHECK(hipDeviceSynchronize()); };
  measure("launch", 201, 500, [&] { saxpy<<<1, 64>>>(64, 2, x, y); }, finish);

  auto kernel = [&](const char *name, auto launch) { measure(name, 21, 1, [&] { launch(), finish(); }, [] {}); };
  dim3 tiles(side / 16, side / 16), tile(16, 16);
  kernel("saxpy", [&] { saxpy<<<count / 256, 256>>>(count, 2, x, y); });
  kernel("matmul", [&] { matmul<<<tiles, tile>>>(x, x, y); });
  kernel("mandelbrot", [&] { mandelbrot<<<tiles, tile>>>(y); });
  kernel("reduce", [&] { reduce<<<count / 256, 256>>>(count, x, y); });
  kernel("shuffles", [&] { reduce_by_shuffles<<<count / 256, 256>>>(count, x, y); });
  kernel("maths", [&] { maths<<<count / 256, 256>>>(count, x, y); });
}

#ifndef WITHOUT_MAIN
int main() { time_kernels(); }
#endif
