//! HIP's flags and small structs.

pub(crate) const MEMCPY_HOST_TO_DEVICE: i32 = 1;
pub(crate) const MEMCPY_DEVICE_TO_DEVICE: i32 = 3;
pub(crate) const MEMCPY_DEFAULT: i32 = 4;
pub(crate) const MEM_ATTACH_GLOBAL: u32 = 1;
pub(crate) const STREAM_NON_BLOCKING: u32 = 1;
pub(crate) const EVENT_DISABLE_TIMING: u32 = 2;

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
