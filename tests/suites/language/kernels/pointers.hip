#include <hip/hip_runtime.h>

using Step = void (*)(int *);

template <int Digit> __global__ void append(int *number) { *number = *number * 10 + Digit; }
static __global__ void __launch_bounds__(1) negate(int *number) { *number = -*number; }

template <Step Kernel> static void launch_fixed(int *number) { Kernel<<<1, 1>>>(number); }
template <class... Types> static void launch(void (*kernel)(Types...), Types... arguments) {
  hipLaunchKernelGGL(kernel, 1, 1, 0, 0, arguments...);
}

static const Step steps[] = {append<2>, &append<3>};

/// Launches kernels through every kind of pointer.
extern "C" int launch_through_pointers(int *number, bool negates) {
  Step step = append<1>;
  step<<<1, 1>>>(number);
  for (Step each : steps) each<<<1, 1>>>(number);
  launch_fixed<append<4>>(number);
  launch(append<5>, number);
  step = negates ? negate : step;
  void *arguments[] = {&number};
  (void)hipLaunchKernel((const void *)step, 1, 1, arguments, 0, 0);
  return hipStreamSynchronize(0);
}
