// printf, assert and abort in device code.
#pragma once

extern "C" __device__ int printf(const char *format, ...) __attribute__((format(printf, 1, 2)));

#if __HIPSPV_ON_DEVICE && !defined(__AMDGCN__)
__HIPSPV_IMPORT unsigned __hipspv_BuiltInGlobalOffset(int axis);

// C passes a `float` to `printf` as a `double`, which many of Intel's GPUs lack. This overload passes
// its bits instead, and lowering makes a `float` of them again.
namespace __hipspv {
template <class Value> __HIPSPV_DEVICE Value unpromoted(Value value) { return value; }
__HIPSPV_DEVICE u32 unpromoted(float value) { return to_bits(value); }
} // namespace __hipspv

template <class... Values, __hipspv::when<(__is_same(Values, float) || ...)> = 0>
__attribute__((format(printf, 1, 2))) __HIPSPV_DEVICE int printf(const char *format, Values... values) {
  return printf(format, __hipspv::unpromoted(values)...);
}
#endif

namespace __hipspv {

/// What the first thread to fail leaves for the host, which reads it when it next waits.
struct fault {
  u32 raised, line;
  char file[252], message[252];
};

// Each stream gets a record of its own where a launch can say which. OpenCL's does so in the
// offset of its grid, which HIP does not use and which is zero under chipStar.
#if __HIPSPV_ON_DEVICE && !defined(__AMDGCN__)
constexpr size_t fault_records = 64;
__HIPSPV_DEVICE size_t fault_record() { return __hipspv_BuiltInGlobalOffset(2); }
#else
constexpr size_t fault_records = 1;
__HIPSPV_DEVICE size_t fault_record() { return 0; }
#endif

#pragma clang diagnostic push
#pragma clang diagnostic ignored "-Wc++17-extensions"
// Inline, so that only a module that can fail has it.
extern "C" {
inline __device__ fault __hipspv_fault[fault_records];
}
#pragma clang diagnostic pop

// Lowering turns this call into a return from the kernel.
extern "C" [[noreturn]] __device__ void __hipspv_exit_thread() noexcept;

/// Copies as much of `text` as fits: the end of a path, and the start of a message.
template <class Char, size_t Room>
__HIPSPV_DEVICE void keep(char (&to)[Room], const Char *text, bool prefer_end) {
  size_t length = 0;
  while (text[length]) ++length;
  if (length >= Room) {
    if (prefer_end) text += length - (Room - 1);
    length = Room - 1;
  }
#pragma nounroll
  for (size_t i = 0; i < length; ++i) to[i] = sizeof(Char) == 1 || text[i] < 128 ? text[i] : '?';
  to[length] = 0;
}

template <class Char>
__device__ __attribute__((noinline, cold)) void record(const Char *message, const Char *file,
                                                       u32 line) {
  fault &first = __hipspv_fault[fault_record()];
  if (__scoped_atomic_exchange_n(&first.raised, 1, __ATOMIC_RELAXED, __MEMORY_SCOPE_DEVICE)) return;
  first.line = line;
  keep(first.file, file, true);
  keep(first.message, message, false);
}

/// Records a failure and ends the thread. On AMD that ends its wave: a trap would end the process.
template <class Char>
[[noreturn]] __HIPSPV_DEVICE void fail(const Char *message, const Char *file, u32 line) {
  record(message, file, line);
#if __HIPSPV_ON_DEVICE && defined(__AMDGCN__)
  __builtin_amdgcn_endpgm();
#else
  __hipspv_exit_thread();
#endif
}

} // namespace __hipspv

#define __HIPSPV_FAILS [[noreturn]] __HIPSPV_LIBC void
#define __HIPSPV_CALLER const char *file = __builtin_FILE(), unsigned line = __builtin_LINE()

__HIPSPV_FAILS abort(__HIPSPV_CALLER) { __hipspv::fail("abort()", file, line); }
__HIPSPV_FAILS __trap(__HIPSPV_CALLER) { __hipspv::fail("trap", file, line); }
namespace std {
using ::abort;
using ::printf;
} // namespace std

#if __HIPSPV_ON_DEVICE
// SPIR-V has no trap, and compilers drop it, along with the check that leads to it.
[[noreturn]] __HIPSPV_BOTH void __hipspv_trap(__HIPSPV_CALLER) { __hipspv::fail("trap", file, line); }
#define __builtin_trap() __hipspv_trap()
#endif

// What the C libraries' `assert` macros call: glibc's and musl's, Apple's, and Microsoft's two.
__HIPSPV_FAILS __assert_fail(const char *test, const char *file, unsigned line, const char *) {
  __hipspv::fail(test, file, line);
}
__HIPSPV_FAILS __assert_fail(const char *test, const char *file, int line, const char *) {
  __hipspv::fail(test, file, line);
}
__HIPSPV_FAILS __assert_rtn(const char *, const char *file, int line, const char *test) {
  __hipspv::fail(test, file, line);
}
__HIPSPV_FAILS _assert(const char *test, const char *file, unsigned line) {
  __hipspv::fail(test, file, line);
}
__HIPSPV_FAILS _wassert(const wchar_t *test, const wchar_t *file, unsigned line) {
  __hipspv::fail(test, file, line);
}
