// Included before every source: what clang's own HIP wrapper gives a file that includes nothing.
#pragma once

// A cross build may have no C++ library to bring in. A source that needs one then says so itself.
#if !__has_include(<algorithm>)
#undef __HIPSPV_HOSTED__
#endif

#include <hip/hip_version.h>
#include <hipspv/base.h>

// Device overloads come before any standard header. A constexpr library function that has none
// becomes __host__ __device__, and can then no longer be overloaded.
#include <hipspv/math/libm.h>
#include <hipspv/math/extra.h>
#include <hipspv/math/minmax.h>
#include <hipspv/math/rounding.h>
#include <hipspv/math/special.h>
#include <hipspv/standard.h>

#include <hipspv/diagnostics.h>
#include <hipspv/unsupported.h>

#ifdef __HIPSPV_HOSTED__
#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <math.h>
#include <new>
#include <stdlib.h>
#endif
