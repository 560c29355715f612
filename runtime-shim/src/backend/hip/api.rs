//! The part of the HIP C API that Rust's side uses.

use std::ffi::{CStr, c_char, c_void};

use crate::Dim3;
use crate::abi::Wrapper;
use crate::backend::library::Library;
use crate::backend::table::function_table;
use crate::backend::{RawEvent, RawStream};

/// A `hipError_t`.
pub(crate) type Status = i32;

/// What a runtime knows a fat binary by, or a kernel or a variable.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
#[repr(transparent)]
pub(crate) struct Key(pub(crate) usize);

/// A `hipFuncAttributes`.
#[derive(Default)]
#[repr(C)]
pub(crate) struct FunctionAttributes {
    pub(crate) binary_version: i32,
    pub(crate) cache_mode: i32,
    pub(crate) constant_bytes: usize,
    pub(crate) local_bytes: usize,
    pub(crate) max_dynamic_shared_bytes: i32,
    pub(crate) max_threads: i32,
    pub(crate) registers: i32,
    pub(crate) shared_carveout: i32,
    pub(crate) ptx_version: i32,
    pub(crate) shared_bytes: usize,
}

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

pub(crate) const MEMCPY_DEFAULT: i32 = 4;
pub(crate) const MEM_ATTACH_GLOBAL: u32 = 1;
pub(crate) const STREAM_NON_BLOCKING: u32 = 1;
pub(crate) const EVENT_DISABLE_TIMING: u32 = 2;

/// Calls a function that returns a status.
macro_rules! call {
    ($runtime:expr, $name:ident($($argument:expr),* $(,)?)) => {
        $runtime.check(stringify!($name), ($runtime.api.$name)($($argument),*))
    };
}

pub(super) use call;
