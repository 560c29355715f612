// The bfloat16 format: `__hip_bfloat16` and `__hip_bfloat162`.
#pragma once

#include <hip/hip_runtime.h>
#include <hipspv/narrow/formats.h>

#define __HIPSPV_FORMAT __hipspv::bfloat16
#define __HIPSPV_ONE __hip_bfloat16
#define __HIPSPV_ONE_RAW __hip_bfloat16_raw
#define __HIPSPV_TWO __hip_bfloat162
#define __HIPSPV_TWO_RAW __hip_bfloat162_raw
#define __HIPSPV_NAMED(before, after) before##bfloat16##after
#include <hipspv/narrow/types.h>

#include <hipspv/narrow/arithmetic.h>

__HIPSPV_BOTH __hip_bfloat162 __bfloat162bfloat162(__hip_bfloat16 x) { return {x, x}; }
