// What device code, and the standard headers that it includes, expect of the C and C++ library.
#pragma once

#include <hipspv/diagnostics.h>

__HIPSPV_LIBC void *memcpy(void *to, const void *from, size_t bytes) {
  return __builtin_memcpy(to, from, bytes);
}
__HIPSPV_LIBC void *memset(void *to, int byte, size_t bytes) {
  return __builtin_memset(to, byte, bytes);
}

__HIPSPV_DEVICE void *operator new(decltype(sizeof 0), void *place) noexcept { return place; }
__HIPSPV_DEVICE void *operator new[](decltype(sizeof 0), void *place) noexcept { return place; }
__HIPSPV_DEVICE void operator delete(void *, void *) noexcept {}
__HIPSPV_DEVICE void operator delete[](void *, void *) noexcept {}

namespace std {
using ::memcpy;
using ::memset;

// libstdc++ calls this, during constant evaluation only, to make a failed check a compile error.
__HIPSPV_DEVICE void __glibcxx_assert_fail() noexcept {}
// It calls this for a failed check at run time. Without optimisation, it checks by default.
__HIPSPV_FAILS __glibcxx_assert_fail(const char *file, int line, const char *, const char *test) noexcept {
  __hipspv::fail(test, file, line);
}
} // namespace std

// The constants of <math.h> that kernels use most. It redefines them to the same values.
#ifndef INFINITY
#define INFINITY (__builtin_inff())
#define NAN (__builtin_nanf(""))
#endif
#ifndef M_PI
#define M_PI 3.14159265358979323846
#endif
