// IEEE half precision: `__half` and `__half2`.
#pragma once

#include <hip/hip_runtime.h>
#include <hipspv/narrow/formats.h>

#define __HIPSPV_FORMAT __hipspv::binary16
#define __HIPSPV_ONE __half
#define __HIPSPV_ONE_RAW __half_raw
#define __HIPSPV_TWO __half2
#define __HIPSPV_TWO_RAW __half2_raw
#define __HIPSPV_NAMED(before, after) before##half##after
#include <hipspv/narrow/types.h>

#include <hipspv/narrow/arithmetic.h>

__HIPSPV_BOTH __half2 __half2half2(__half x) { return {x, x}; }

using half = __half;
using half2 = __half2;
