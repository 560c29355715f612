//! The part of the HIP C API that Rust's side uses.

use std::ffi::{CStr, c_char, c_void};

use crate::backend::library::Library;
use crate::backend::table::function_table;
use crate::driver::hip_abi::FunctionAttributes;
use crate::driver::{Dim3, RawEvent, RawStream};
use crate::registration::{Key, Wrapper};

/// A `hipError_t`.
pub(crate) type Status = i32;

type Name = *const c_char;
type Unused = *const c_void;

function_table! {
    /// The functions that ROCm since 5.0 and chipStar both have.
    struct Api("C") {
        fn __hipRegisterFatBinary(*const Wrapper) -> Key;
        fn __hipUnregisterFatBinary(Key);
        fn __hipRegisterFunction(Key, Key, Name, Name, i32, Unused, Unused, Unused, Unused, Unused);
        // chipStar takes the size as an `int`, which is the low half of the same register.
        fn __hipRegisterVar(Key, Key, Name, Name, i32, usize, i32, i32);
        fn hipRuntimeGetVersion(*mut i32) -> Status;
        fn hipGetErrorString(Status) -> Name;
        fn hipGetDeviceCount(*mut i32) -> Status;
        fn hipGetDevice(*mut i32) -> Status;
        fn hipSetDevice(i32) -> Status;
        fn hipDeviceSynchronize() -> Status;
        fn hipMalloc(*mut *mut u8, usize) -> Status;
        fn hipMallocManaged(*mut *mut u8, usize, u32) -> Status;
        fn hipHostMalloc(*mut *mut u8, usize, u32) -> Status;
        fn hipFree(*mut u8) -> Status;
        fn hipHostFree(*mut u8) -> Status;
        fn hipMemcpyAsync(*mut u8, *const u8, usize, i32, RawStream) -> Status;
        fn hipMemsetAsync(*mut u8, i32, usize, RawStream) -> Status;
        fn hipStreamCreateWithFlags(*mut RawStream, u32) -> Status;
        fn hipStreamDestroy(RawStream) -> Status;
        fn hipStreamSynchronize(RawStream) -> Status;
        fn hipStreamWaitEvent(RawStream, RawEvent, u32) -> Status;
        fn hipEventCreateWithFlags(*mut RawEvent, u32) -> Status;
        fn hipEventRecord(RawEvent, RawStream) -> Status;
        fn hipEventQuery(RawEvent) -> Status;
        fn hipEventSynchronize(RawEvent) -> Status;
        fn hipEventElapsedTime(*mut f32, RawEvent, RawEvent) -> Status;
        fn hipEventDestroy(RawEvent) -> Status;
        fn hipGetSymbolAddress(*mut *mut u8, Key) -> Status;
        fn hipFuncGetAttributes(*mut FunctionAttributes, Key) -> Status;
        fn hipLaunchKernel(Key, Dim3, Dim3, *const *const c_void, usize, RawStream) -> Status;
    }
}

impl Api {
    pub(super) fn of(library: &Library) -> Result<Self, &'static CStr> {
        // SAFETY: each function is looked up by its own name.
        unsafe { Self::load(|name, _| library.symbol(name)) }
    }
}

pub(crate) const SUCCESS: Status = 0;
pub(crate) const OUT_OF_MEMORY: Status = 2;
pub(crate) const NO_BINARY_FOR_GPU: Status = 209;
pub(crate) const INVALID_KERNEL_FILE: Status = 218;
pub(crate) const NOT_READY: Status = 600;

/// Calls a function that returns a status.
macro_rules! call {
    ($runtime:expr, $name:ident($($argument:expr),* $(,)?)) => {
        $runtime.check(stringify!($name), ($runtime.api.$name)($($argument),*))
    };
}

pub(super) use call;
