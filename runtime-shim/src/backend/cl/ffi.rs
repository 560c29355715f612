//! The part of the OpenCL 2.1 C API that is used, with each function's slot in the dispatch
//! table of `cl_khr_icd`.

use std::ffi::{c_char, c_void};
use std::ptr;

use crate::backend::table::function_table;
use crate::driver::{Backend, DriverError, Result};

/// Any OpenCL object.
#[derive(Clone, Copy, PartialEq, Eq)]
#[repr(transparent)]
pub(crate) struct Handle(pub(crate) *mut c_void);

// SAFETY: OpenCL's objects can be used from any thread. A kernel's arguments are set under a lock.
unsafe impl Send for Handle {}
// SAFETY: as above.
unsafe impl Sync for Handle {}

impl Handle {
    pub(crate) const NULL: Self = Self(ptr::null_mut());
}

pub(crate) type Status = i32;
type Out = *mut c_void;
type Callback = *const c_void;
type Sizes = *const usize;
type WaitList = *const Handle;

function_table! {
    /// The functions of a loader or a driver.
    struct Api("system") {
        [1] fn clGetPlatformInfo(Handle, u32, usize, Out, *mut usize) -> Status;
        [2] fn clGetDeviceIDs(Handle, u64, u32, *mut Handle, *mut u32) -> Status;
        [3] fn clGetDeviceInfo(Handle, u32, usize, Out, *mut usize) -> Status;
        [4] fn clCreateContext(
            *const isize, u32, *const Handle, Callback, Out, *mut Status,
        ) -> Handle;
        [11] fn clReleaseCommandQueue(Handle) -> Status;
        [27] fn clCreateProgramWithBinary(
            Handle, u32, *const Handle, *const usize, *const *const u8, *mut Status, *mut Status,
        ) -> Handle;
        [29] fn clReleaseProgram(Handle) -> Status;
        [30] fn clBuildProgram(Handle, u32, *const Handle, *const c_char, Callback, Out) -> Status;
        [32] fn clGetProgramInfo(Handle, u32, usize, Out, *mut usize) -> Status;
        [33] fn clGetProgramBuildInfo(Handle, Handle, u32, usize, Out, *mut usize) -> Status;
        [34] fn clCreateKernel(Handle, *const c_char, *mut Status) -> Handle;
        [37] fn clReleaseKernel(Handle) -> Status;
        [38] fn clSetKernelArg(Handle, u32, usize, *const c_void) -> Status;
        [40] fn clGetKernelWorkGroupInfo(Handle, Handle, u32, usize, Out, *mut usize) -> Status;
        [41] fn clWaitForEvents(u32, WaitList) -> Status;
        [42] fn clGetEventInfo(Handle, u32, usize, Out, *mut usize) -> Status;
        [44] fn clReleaseEvent(Handle) -> Status;
        [45] fn clGetEventProfilingInfo(Handle, u32, usize, Out, *mut usize) -> Status;
        [46] fn clFlush(Handle) -> Status;
        [47] fn clFinish(Handle) -> Status;
        [59] fn clEnqueueNDRangeKernel(
            Handle, Handle, u32, Sizes, Sizes, Sizes, u32, WaitList, *mut Handle,
        ) -> Status;
        [84] fn clCreateUserEvent(Handle, *mut Status) -> Handle;
        [85] fn clSetUserEventStatus(Handle, Status) -> Status;
        [105] fn clEnqueueMarkerWithWaitList(Handle, u32, WaitList, *mut Handle) -> Status;
        [106] fn clEnqueueBarrierWithWaitList(Handle, u32, WaitList, *mut Handle) -> Status;
        [107] fn clGetExtensionFunctionAddressForPlatform(Handle, *const c_char) -> *const c_void;
        [123] fn clCreateCommandQueueWithProperties(
            Handle, Handle, *const u64, *mut Status,
        ) -> Handle;
        [126] fn clSVMAlloc(Handle, u64, usize, u32) -> *mut u8;
        [127] fn clSVMFree(Handle, *mut u8);
        [129] fn clEnqueueSVMMemcpy(
            Handle, u32, *mut u8, *const u8, usize, u32, WaitList, *mut Handle,
        ) -> Status;
        [130] fn clEnqueueSVMMemFill(
            Handle, *mut u8, *const u8, usize, usize, u32, WaitList, *mut Handle,
        ) -> Status;
        [134] fn clSetKernelArgSVMPointer(Handle, u32, *const u8) -> Status;
        [135] fn clSetKernelExecInfo(Handle, u32, usize, *const c_void) -> Status;
        [138] fn clCreateProgramWithIL(Handle, *const u8, usize, *mut Status) -> Handle;
    }
}

function_table! {
    /// The functions of `cl_intel_unified_shared_memory`.
    struct UnifiedMemory("system") {
        fn clHostMemAllocINTEL(Handle, *const u64, usize, u32, *mut Status) -> *mut u8;
        fn clDeviceMemAllocINTEL(Handle, Handle, *const u64, usize, u32, *mut Status) -> *mut u8;
        fn clSharedMemAllocINTEL(Handle, Handle, *const u64, usize, u32, *mut Status) -> *mut u8;
        fn clMemBlockingFreeINTEL(Handle, *mut u8) -> Status;
        fn clSetKernelArgMemPointerINTEL(Handle, u32, *const u8) -> Status;
        fn clEnqueueMemcpyINTEL(
            Handle, u32, *mut u8, *const u8, usize, u32, WaitList, *mut Handle,
        ) -> Status;
        fn clEnqueueMemFillINTEL(
            Handle, *mut u8, *const u8, usize, usize, u32, WaitList, *mut Handle,
        ) -> Status;
    }
}

pub(crate) const SUCCESS: Status = 0;
pub(crate) const OUT_OF_HOST_MEMORY: Status = -6;
pub(crate) const INVALID_VALUE: Status = -30;
pub(crate) const INVALID_ARG_VALUE: Status = -50;

pub(crate) const PLATFORM_VERSION: u32 = 0x0901;
pub(crate) const PLATFORM_NAME: u32 = 0x0902;

pub(crate) const DEVICE_TYPE: u32 = 0x1000;
pub(crate) const DEVICE_MAX_COMPUTE_UNITS: u32 = 0x1002;
pub(crate) const DEVICE_MAX_WORK_GROUP_SIZE: u32 = 0x1004;
pub(crate) const DEVICE_MAX_WORK_ITEM_SIZES: u32 = 0x1005;
pub(crate) const DEVICE_MAX_CLOCK_FREQUENCY: u32 = 0x100c;
pub(crate) const DEVICE_SINGLE_FP_CONFIG: u32 = 0x101b;
pub(crate) const DEVICE_GLOBAL_MEM_SIZE: u32 = 0x101f;
pub(crate) const DEVICE_LOCAL_MEM_SIZE: u32 = 0x1023;
pub(crate) const DEVICE_NAME: u32 = 0x102b;
pub(crate) const DRIVER_VERSION: u32 = 0x102d;
pub(crate) const DEVICE_VERSION: u32 = 0x102f;
pub(crate) const DEVICE_EXTENSIONS: u32 = 0x1030;
pub(crate) const DEVICE_MAX_GLOBAL_VARIABLE_SIZE: u32 = 0x104d;
pub(crate) const DEVICE_HOST_UNIFIED_MEMORY: u32 = 0x1035;
pub(crate) const DEVICE_SVM_CAPABILITIES: u32 = 0x1053;
pub(crate) const DEVICE_IL_VERSION: u32 = 0x105b;
pub(crate) const DEVICE_GENERIC_ADDRESS_SPACE_SUPPORT: u32 = 0x1069;
pub(crate) const DEVICE_SUB_GROUP_SIZES_INTEL: u32 = 0x4108;
pub(crate) const DEVICE_HOST_MEM_CAPABILITIES_INTEL: u32 = 0x4190;
pub(crate) const DEVICE_DEVICE_MEM_CAPABILITIES_INTEL: u32 = 0x4191;
pub(crate) const DEVICE_SINGLE_DEVICE_SHARED_MEM_CAPABILITIES_INTEL: u32 = 0x4192;

pub(crate) const DEVICE_TYPE_CPU: u64 = 1 << 1;
pub(crate) const DEVICE_TYPE_GPU: u64 = 1 << 2;
pub(crate) const DEVICE_TYPE_ALL: u64 = 0xffff_ffff;
pub(crate) const FP_CORRECTLY_ROUNDED_DIVIDE_SQRT: u64 = 1 << 7;
pub(crate) const SVM_COARSE_GRAIN_BUFFER: u64 = 1 << 0;
pub(crate) const SVM_FINE_GRAIN_BUFFER: u64 = 1 << 1;
pub(crate) const SVM_FINE_GRAIN_SYSTEM: u64 = 1 << 2;
pub(crate) const USM_ACCESS: u64 = 1 << 0;
pub(crate) const USM_CONCURRENT_ACCESS: u64 = 1 << 2;

pub(crate) const QUEUE_PROPERTIES: u64 = 0x1093;
pub(crate) const QUEUE_PROFILING_ENABLE: u64 = 1 << 1;
pub(crate) const MEM_READ_WRITE: u64 = 1 << 0;
pub(crate) const MEM_SVM_FINE_GRAIN_BUFFER: u64 = 1 << 10;

pub(crate) const PROGRAM_BINARY_SIZES: u32 = 0x1165;
pub(crate) const PROGRAM_BINARIES: u32 = 0x1166;
pub(crate) const PROGRAM_BUILD_LOG: u32 = 0x1183;
pub(crate) const KERNEL_WORK_GROUP_SIZE: u32 = 0x11b0;
pub(crate) const KERNEL_LOCAL_MEM_SIZE: u32 = 0x11b2;
pub(crate) const KERNEL_EXEC_INFO_SVM_PTRS: u32 = 0x11b6;
/// For host, device and shared allocations.
pub(crate) const KERNEL_EXEC_INFO_INDIRECT_ACCESS_INTEL: [u32; 3] = [0x4200, 0x4201, 0x4202];
pub(crate) const EVENT_COMMAND_EXECUTION_STATUS: u32 = 0x11d3;
pub(crate) const PROFILING_COMMAND_END: u32 = 0x1283;

#[inline]
pub(crate) fn check(call: &'static str, status: Status) -> Result<()> {
    match status {
        SUCCESS => Ok(()),
        _ => Err(error(call, status)),
    }
}

#[cold]
pub(crate) fn error(call: &'static str, code: Status) -> DriverError {
    let message = match code {
        -2 => "CL_DEVICE_NOT_AVAILABLE",
        -3 => "CL_COMPILER_NOT_AVAILABLE",
        -4 => "CL_MEM_OBJECT_ALLOCATION_FAILURE",
        -5 => "CL_OUT_OF_RESOURCES",
        OUT_OF_HOST_MEMORY => "CL_OUT_OF_HOST_MEMORY",
        -7 => "CL_PROFILING_INFO_NOT_AVAILABLE",
        -8 => "CL_MEM_COPY_OVERLAP",
        -11 => "CL_BUILD_PROGRAM_FAILURE",
        -14 => "CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST",
        INVALID_VALUE => "CL_INVALID_VALUE",
        -34 => "CL_INVALID_CONTEXT",
        -36 => "CL_INVALID_COMMAND_QUEUE",
        -42 => "CL_INVALID_BINARY",
        -45 => "CL_INVALID_PROGRAM_EXECUTABLE",
        -46 => "CL_INVALID_KERNEL_NAME",
        INVALID_ARG_VALUE => "CL_INVALID_ARG_VALUE",
        -51 => "CL_INVALID_ARG_SIZE",
        -52 => "CL_INVALID_KERNEL_ARGS",
        -54 => "CL_INVALID_WORK_GROUP_SIZE",
        -55 => "CL_INVALID_WORK_ITEM_SIZE",
        -58 => "CL_INVALID_EVENT",
        -59 => "CL_INVALID_OPERATION",
        -63 => "CL_INVALID_GLOBAL_WORK_SIZE",
        _ => "an OpenCL error",
    };
    DriverError::Call {
        backend: Backend::OpenCl,
        call,
        code,
        message: message.to_owned(),
    }
}

/// Calls a function that returns a status.
macro_rules! call {
    ($api:expr, $name:ident($($argument:expr),* $(,)?)) => {
        $crate::backend::cl::ffi::check(stringify!($name), ($api.$name)($($argument),*))
    };
}

/// Calls a function that returns an object, and takes the address of a status last.
macro_rules! create {
    ($api:expr, $name:ident($($argument:expr),* $(,)?)) => {{
        let mut status = 0;
        let object = ($api.$name)($($argument,)* &mut status);
        $crate::backend::cl::ffi::check(stringify!($name), status).map(|()| object)
    }};
}

pub(crate) use {call, create};
