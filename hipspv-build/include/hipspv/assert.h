// The `assert` macro, which <hip/hip_runtime.h> brings, without the C library's header.
#pragma once

#ifdef __HIPSPV_HOSTED__
#include <assert.h>
#elif !defined(assert)

// The host reports through its C library. Names of our own cannot clash with that library's.
#if defined(_WIN32)
[[noreturn]] void __hipspv_assert(const char *, const char *, unsigned) __asm__("_assert");
#elif defined(__APPLE__)
[[noreturn]] void __hipspv_report(const char *, const char *, int, const char *) __asm__("___assert_rtn");
[[noreturn]] inline void __hipspv_assert(const char *test, const char *file, unsigned line) {
  __hipspv_report(nullptr, file, line, test);
}
#else
[[noreturn]] void __hipspv_report(const char *, const char *, unsigned, const char *) __asm__("__assert_fail");
[[noreturn]] inline void __hipspv_assert(const char *test, const char *file, unsigned line) {
  __hipspv_report(test, file, line, nullptr);
}
#endif

__HIPSPV_FAILS __hipspv_assert(const char *test, const char *file, unsigned line) {
  __hipspv::fail(test, file, line);
}

#ifdef NDEBUG
#define assert(...) ((void)0)
#else
#define assert(...) ((__VA_ARGS__) ? (void)0 : __hipspv_assert(#__VA_ARGS__, __FILE__, __LINE__))
#endif

#endif
