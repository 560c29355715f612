// Gives the pointer-sized integer types their 64-bit Windows definitions.
#pragma once

#define __HIPSPV_SHORT_SIZEOF 1

#undef __SIZE_TYPE__
#undef __SIZE_MAX__
#define __SIZE_TYPE__ long long unsigned int
#define __SIZE_MAX__ (__LONG_LONG_MAX__ * 2ULL + 1)

#undef __UINTPTR_TYPE__
#undef __UINTPTR_MAX__
#define __UINTPTR_TYPE__ long long unsigned int
#define __UINTPTR_MAX__ __SIZE_MAX__

#undef __PTRDIFF_TYPE__
#undef __PTRDIFF_MAX__
#define __PTRDIFF_TYPE__ long long int
#define __PTRDIFF_MAX__ __LONG_LONG_MAX__

#undef __INTPTR_TYPE__
#undef __INTPTR_MAX__
#define __INTPTR_TYPE__ long long int
#define __INTPTR_MAX__ __LONG_LONG_MAX__

#undef __SIZEOF_SIZE_T__
#undef __SIZEOF_PTRDIFF_T__
#define __SIZEOF_SIZE_T__ 8
#define __SIZEOF_PTRDIFF_T__ 8
