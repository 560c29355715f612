// What ROCm's and chipStar's headers have and these do not. Using it is an error at that line.
#pragma once

#define __HIPSPV_LACKS(what, who) "the built-in HIP headers have no " what "; " who

// These are errors only if a kernel really reaches them, for the standard library mentions them
// in many functions that count as device code.
#define __HIPSPV_NO_HEAP                                                                           \
  __device__ __attribute__((error(__HIPSPV_LACKS("device heap", "ROCm and chipStar have one"))))
extern "C" __HIPSPV_NO_HEAP void *malloc(size_t);
extern "C" __HIPSPV_NO_HEAP void free(void *);
__HIPSPV_NO_HEAP void *operator new(size_t);
__HIPSPV_NO_HEAP void *operator new[](size_t);
__HIPSPV_NO_HEAP void operator delete(void *) noexcept;
__HIPSPV_NO_HEAP void operator delete[](void *) noexcept;
__HIPSPV_NO_HEAP void operator delete(void *, size_t) noexcept;
__HIPSPV_NO_HEAP void operator delete[](void *, size_t) noexcept;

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
