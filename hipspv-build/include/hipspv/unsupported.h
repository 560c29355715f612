// What ROCm's and chipStar's headers have and these do not. Using it is an error at that line.
#pragma once

#define __HIPSPV_LACKS(what, who) "the built-in HIP headers have no " what "; " who

// The heap is an error only if a kernel really reaches it, for the standard library mentions it in
// many functions that count as device code. For SPIR-V, it is lowering that says so.
#ifdef __AMDGCN__
#define __HIPSPV_NO_HEAP                                                                           \
  __attribute__((error(__HIPSPV_LACKS("device heap", "ROCm has one"))))
#else
#define __HIPSPV_NO_HEAP
#endif
extern "C" __device__ __HIPSPV_NO_HEAP void *malloc(size_t);
extern "C" __device__ __HIPSPV_NO_HEAP void free(void *);
#ifdef __AMDGCN__
__HIPSPV_DEVICE void *operator new(size_t bytes) { return malloc(bytes); }
__HIPSPV_DEVICE void *operator new[](size_t bytes) { return malloc(bytes); }
#endif

// Clang 19 refuses the type for SPIR-V too, but then goes on to crash.
#if __HIPSPV_ON_DEVICE && defined(__SPIRV__) && __clang_major__ < 20
#define __bf16                                                                                     \
  _Pragma("GCC error \"clang 19 has no __bf16 for SPIR-V; use __hip_bfloat16 or a newer clang\"")  \
  _Float16
#endif

#define __managed__                                                                                \
  _Pragma("GCC error \"the built-in HIP headers have no __managed__ variables; ROCm has them\"")   \
  __device__

#define __HIPSPV_NO_TEXTURES                                                                       \
  __attribute__((unavailable(__HIPSPV_LACKS("textures", "ROCm and chipStar have them"))))
typedef struct __hip_texture *hipTextureObject_t __HIPSPV_NO_TEXTURES;
typedef struct __hip_surface *hipSurfaceObject_t __HIPSPV_NO_TEXTURES;
struct __HIPSPV_NO_TEXTURES hipTextureDesc {};
struct __HIPSPV_NO_TEXTURES hipResourceDesc {};

#define __HIPSPV_TEXTURE_FUNCTION(name)                                                            \
  template <class Texel = float, class... Rest>                                                    \
  __host__ __device__ __HIPSPV_NO_TEXTURES Texel name(Rest...);
__HIPSPV_TEXTURE_FUNCTION(tex1D)
__HIPSPV_TEXTURE_FUNCTION(tex1Dfetch)
__HIPSPV_TEXTURE_FUNCTION(tex2D)
__HIPSPV_TEXTURE_FUNCTION(tex3D)
__HIPSPV_TEXTURE_FUNCTION(surf1Dread)
__HIPSPV_TEXTURE_FUNCTION(surf1Dwrite)
__HIPSPV_TEXTURE_FUNCTION(surf2Dread)
__HIPSPV_TEXTURE_FUNCTION(surf2Dwrite)
__HIPSPV_TEXTURE_FUNCTION(hipCreateTextureObject)
__HIPSPV_TEXTURE_FUNCTION(hipBindTexture)
#undef __HIPSPV_TEXTURE_FUNCTION
