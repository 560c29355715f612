// Names and layouts that ROCm and chipStar share. One bundle can hold images made with each.
#include <hip/hip_bf16.h>
#include <hip/hip_complex.h>
#include <hip/hip_fp16.h>

template <class Type, size_t Size, size_t Alignment>
static constexpr bool laid_out = sizeof(Type) == Size && alignof(Type) == Alignment &&
                                 __is_trivially_copyable(Type);

static_assert(laid_out<char1, 1, 1> && laid_out<uchar3, 3, 1> && laid_out<char4, 4, 4>);
static_assert(laid_out<short2, 4, 4> && laid_out<int2, 8, 8> && laid_out<ulonglong2, 16, 16>);
static_assert(laid_out<float3, 12, 4> && laid_out<float4, 16, 16>);
static_assert(laid_out<double3, 24, 8> && laid_out<double4, 32, 32>);
static_assert(laid_out<__half, 2, 2> && laid_out<__half2, 4, 4>);
static_assert(laid_out<__hip_bfloat16, 2, 2> && laid_out<__hip_bfloat162, 4, 4>);
static_assert(laid_out<dim3, 12, 4> && laid_out<hipDeviceProp_t, 1472, 8>);

// The test looks for this kernel's mangled name.
__global__ void shared_names(float4 *out, uchar3 bytes, dim3 extent, __half one, __half2 two,
                             __hip_bfloat16 brain, hipDoubleComplex complex) {
  *out = make_float4(bytes.z + extent.y, one + two.y, brain, hipCimag(complex));
}

/// The same types in host code: (2 * half(x), bfloat16(x) + 1), squared as a complex number.
extern "C" void square_on_host(float x, float *real, float *imaginary) {
  float2 z = make_float2(__half(x), __hip_bfloat16(x) + __hip_bfloat16(1)) * make_float2(2, 1);
  z = hipCmulf(z, z);
  *real = z.x;
  *imaginary = z.y;
}

// The API's overloads take a kernel by name, in the device passes too.
static_assert(sizeof(hipOccupancyMaxPotentialBlockSize(nullptr, nullptr, shared_names)));
static_assert(sizeof(hipLaunchCooperativeKernel(shared_names, 1, 1, nullptr)));
