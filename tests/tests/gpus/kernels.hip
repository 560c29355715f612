#include <hip/hip_runtime.h>

__global__ void halve_floats(float *x) { x[threadIdx.x] /= 2; }
__global__ void divide_doubles(double *x) { x[threadIdx.x] /= 3; }

__global__ void print_floats(float x, int n) { printf("%.2f %g %.1f %d\n", x, 0.5f, float(n % 10), n); }

static __device__ __attribute__((noinline)) unsigned rank() {
  return (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
}

/// Each thread stores the rank of the first thread of its warp, and that of its neighbour there.
__global__ void find_neighbours(unsigned *found) {
  found[2 * rank()] = __shfl(rank(), 0);
  found[2 * rank() + 1] = __shfl_xor(rank(), 1);
}

/// A driver can follow these pointers to shared memory without any being generic.
__global__ void reverse(int *x) {
  __shared__ int tile[64];
  tile[threadIdx.x] = x[threadIdx.x];
  __syncthreads();
  x[threadIdx.x] = tile[63 - threadIdx.x];
}

struct Mixed {
  char small;
  float large;
  short parts[3];
};
__device__ int total = 100;

__global__ void add_to_total(int index, int *result) {
  static const Mixed table[] = {{1, 20, {300, 0, 4000}}, {}, {2, 30, {400, 0, 5000}}};
  static int calls;
  assert(index < 3);
  const Mixed &row = table[index];
  total += row.small + int(row.large) + row.parts[index];
  result[0] = total;
  result[1] = ++calls;
}

struct Large {
  int values[400];
};

/// Reaches one allocation directly, and the others through it.
__global__ void gather(int **sources, int *sum, Large large) {
  *sum += *sources[0] + *sources[1] + large.values[*sources[0]];
}

#define TRY(call)                                                                                  \
  if (hipError_t error = call) return -int(error);

/// What a kernel sums from pinned, managed and device memory, or an error's code, negated.
extern "C" int sum_across_memory() {
  int **sources, *pinned, *managed, *on_device, *mapped;
  TRY(hipHostMalloc(&sources, 2 * sizeof(int *)))
  TRY(hipHostMalloc(&pinned, sizeof(int)))
  TRY(hipMallocManaged(&managed, sizeof(int)))
  TRY(hipMalloc(&on_device, sizeof(int)))
  TRY(hipHostGetDevicePointer((void **)&mapped, pinned, 0))
  TRY(hipMemset(on_device, 1, sizeof(int)))
  *pinned = 2;
  *managed = 30;
  sources[0] = mapped;
  sources[1] = on_device;
  gather<<<1, 1>>>(sources, managed, Large{{0, 0, 400}});
  TRY(hipGetLastError())
  TRY(hipDeviceSynchronize())
  int sum = *managed - 0x01010101;
  TRY(hipHostFree(sources))
  TRY(hipHostFree(pinned))
  TRY(hipFree(managed))
  TRY(hipFree(on_device))
  return sum;
}

/// The attributes for mapped, managed and concurrently managed memory, as three digits.
extern "C" int memory_attributes() {
  hipDeviceProp_t device;
  TRY(hipGetDeviceProperties(&device, 0))
  return 100 * device.canMapHostMemory + 10 * device.managedMemory + device.concurrentManagedAccess;
}
