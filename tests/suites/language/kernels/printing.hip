#include <hip/hip_runtime.h>

template <class... Values> __device__ __attribute__((noinline)) void report(const char *format, Values... values) {
  printf(format, values...);
}

/// `one` is 1, which the compiler cannot know.
__global__ void print_everything(int one, const char *text) {
  printf("> plain, 100%%\n");
  printf("> %d %i %u %05d %-4d| %+d %x %#X %o %c\n", -one, 2, 3u, 42, 7, one, 255, 255, 8, 'a' + one);
  printf("> %lld %llu %zu %lx %hd %hhu\n", -(1ll << 40) * one, ~0ull, sizeof(double), 171ul, (short)-2, (unsigned char)200);
  printf("> %f %.2f %8.3e %g %*.*f\n", 1.5f * one, 2.125 + one / 4.0, 1234.56, 0.25, 6, 1, 2.0);
  printf("> %s %s %s\n", "literal", "50%d", one ? "yes" : "no");
  printf("> %s|%7s|%-7s|%.*s|%d\n", text, text, text, one + 1, text, one);
  printf(one > 0 ? "> chosen %d\n" : "> other %d\n", one);
  report("> passed %d\n", one);
  report("> passed on %d\n", one + 1);
}

__global__ void print_each_thread() { printf("> thread %u of %s\n", threadIdx.x, "four"); }
