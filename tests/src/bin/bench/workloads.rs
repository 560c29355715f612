//! The sources that builds are timed on.

const INCLUDE: &str = "#include <hip/hip_runtime.h>\n";

/// Kernels of the usual kinds. `@` stands for the file's number.
const SMALL: [&str; 4] = [
    "__global__ void scale@(int n, float a, const float *x, float *y) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) y[i] = a * x[i] + y[i] * @;
}",
    "__global__ void reduce@(const float *x, float *total) {
  __shared__ float partial[256];
  partial[threadIdx.x] = x[blockIdx.x * 256 + threadIdx.x] + @;
  for (int step = 128; step > 0; step /= 2) {
    __syncthreads();
    if (threadIdx.x < step) partial[threadIdx.x] += partial[threadIdx.x + step];
  }
  if (threadIdx.x == 0) atomicAdd(total, partial[0]);
}",
    "struct Wave@ { float frequency, phase; int count; };
__global__ void wave@(Wave@ w, float *y) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < w.count) y[i] = sinf(w.frequency * i + w.phase) * expf(-0.01f * i);
}",
    "__global__ void blur@(int width, int height, const float4 *in, float4 *out) {
  int x = blockIdx.x * 16 + threadIdx.x, y = blockIdx.y * 16 + threadIdx.y;
  if (x < 1 || y < 1 || x >= width - 1 || y >= height - 1) return;
  float4 sum = make_float4(0, 0, 0, @);
  for (int dy = -1; dy <= 1; ++dy)
    for (int dx = -1; dx <= 1; ++dx) sum += in[(y + dy) * width + x + dx];
  out[y * width + x] = sum / 9.0f;
}",
];

const HOST_CODE: &str = r#"#include <cstdio>
#include <vector>
__global__ void add@(int n, float *x) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) x[i] += @;
}
extern "C" float run@(int n) {
  std::vector<float> values(n, 1);
  float *x;
  if (hipMalloc(&x, n * sizeof(float)) != hipSuccess) std::puts("out of memory");
  (void)hipMemcpy(x, values.data(), n * sizeof(float), hipMemcpyHostToDevice);
  add@<<<(n + 255) / 256, 256>>>(n, x);
  (void)hipMemcpy(values.data(), x, n * sizeof(float), hipMemcpyDeviceToHost);
  (void)hipFree(x);
  return values[0];
}"#;

const TILED: &str = "template <class T, int M, int N> __global__ void tiled@(int k, const T *a, const T *b, T *c) {
  __shared__ T left[16][16 * M], right[16][16 * N];
  T sum[M][N] = {};
  for (int start = 0; start < k; start += 16) {
    for (int m = 0; m < M; ++m) left[threadIdx.x][threadIdx.y * M + m] = a[(blockIdx.y * 16 * M + threadIdx.y * M + m) * k + start + threadIdx.x];
    for (int n = 0; n < N; ++n) right[threadIdx.y][threadIdx.x * N + n] = b[(start + threadIdx.y) * k + blockIdx.x * 16 * N + threadIdx.x * N + n];
    __syncthreads();
#pragma unroll
    for (int i = 0; i < 16; ++i)
      for (int m = 0; m < M; ++m)
        for (int n = 0; n < N; ++n) sum[m][n] += left[i][threadIdx.y * M + m] * right[i][threadIdx.x * N + n];
    __syncthreads();
  }
  for (int m = 0; m < M; ++m)
    for (int n = 0; n < N; ++n) c[(blockIdx.y * 16 * M + threadIdx.y * M + m) * k + blockIdx.x * 16 * N + threadIdx.x * N + n] = sum[m][n] + @;
}
";

fn numbered(count: usize, text: impl Fn(usize) -> String) -> Vec<String> {
    (0..count)
        .map(|n| format!("{INCLUDE}{}\n", text(n).replace('@', &n.to_string())))
        .collect()
}

pub(crate) fn small(count: usize) -> Vec<String> {
    numbered(count, |n| SMALL[n % SMALL.len()].to_owned())
}

pub(crate) fn host_code() -> Vec<String> {
    numbered(8, |_| HOST_CODE.to_owned())
}

/// Three files, each with 27 instances of an unrolled matrix product.
pub(crate) fn templates() -> Vec<String> {
    let mut text = TILED.to_owned();
    for t in ["float", "double", "int"] {
        for (m, n) in [2, 4, 6]
            .into_iter()
            .flat_map(|m| [2, 4, 6].map(|n| (m, n)))
        {
            text += &format!(
                "template __global__ void tiled@<{t}, {m}, {n}>(int, const {t} *, const {t} *, {t} *);\n"
            );
        }
    }
    numbered(3, |_| text.clone())
}

/// Twelve files, each with a kernel that calls a device function in the next.
pub(crate) fn rdc() -> Vec<String> {
    numbered(12, |n| {
        let next = (n + 1) % 12;
        format!(
            "__device__ float step{next}(float);\n\
             __device__ float step@(float x) {{ return sqrtf(x * x + @); }}\n\
             __global__ void chain@(float *x) {{ x[threadIdx.x] = step{next}(x[threadIdx.x]); }}"
        )
    })
}
