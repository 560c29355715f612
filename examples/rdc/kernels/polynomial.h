#pragma once
#include <hip/hip_runtime.h>

/// How many times `polynomial` has been called.
extern __device__ unsigned evaluations;

__device__ int polynomial(int x);
