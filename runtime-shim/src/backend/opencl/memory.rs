//! The two families of calls that give a device pointers.
//!
//! OpenCL's own shared virtual memory is enough where it is fine-grained. On Intel's GPUs it is
//! not, and pinned and managed memory need `cl_intel_unified_shared_memory`. Neither family is
//! specified to take the other's pointers, so a context uses one of them for everything.

use std::ffi::c_void;
use std::ptr::{null, null_mut};

use crate::backend::cl::ffi::*;
use crate::backend::cl::{DeviceId, Platform};
use crate::driver::{ALLOCATION_ALIGNMENT, Memory, Result, Sharing};

/// The calls that one device's memory is handled with.
pub(super) struct MemoryCalls {
    device: DeviceId,
    /// Intel's functions, if they are the ones to use.
    unified: Option<UnifiedMemory>,
    pub(super) sharing: Sharing,
}

impl MemoryCalls {
    pub(super) fn new(platform: &Platform, device: DeviceId) -> Self {
        let is_fine_grained =
            device.number::<u64>(DEVICE_SVM_CAPABILITIES) & SVM_FINE_GRAIN_BUFFER != 0;
        let [host, own, shared] = [
            DEVICE_HOST_MEM_CAPABILITIES_INTEL,
            DEVICE_DEVICE_MEM_CAPABILITIES_INTEL,
            DEVICE_SINGLE_DEVICE_SHARED_MEM_CAPABILITIES_INTEL,
        ]
        .map(|key| device.number::<u64>(key));
        let wants_unified = !is_fine_grained && host & own & shared & USM_ACCESS != 0;
        let unified = wants_unified.then(|| platform.unified_memory()).flatten();
        let sharing = match unified {
            Some(_) if shared & USM_CONCURRENT_ACCESS != 0 => Sharing::Concurrent,
            Some(_) => Sharing::InTurns,
            None if is_fine_grained => Sharing::Concurrent,
            None => Sharing::None,
        };
        Self {
            device,
            unified,
            sharing,
        }
    }

    /// Gives null if there is no memory to be had.
    ///
    /// # Safety
    ///
    /// `context` must be a live context of the device.
    pub(super) unsafe fn allocate(&self, context: Handle, memory: Memory, bytes: usize) -> *mut u8 {
        // Every device has a type with this alignment, `long16`.
        let (alignment, device) = (ALLOCATION_ALIGNMENT as u32, self.device);
        let (plain, status) = (null(), null_mut());
        // SAFETY: promised by the caller. The properties and the status may be null.
        unsafe {
            match (&self.unified, memory) {
                (None, Memory::Device) => {
                    (device.api.clSVMAlloc)(context, MEM_READ_WRITE, bytes, alignment)
                }
                (None, _) => {
                    let flags = MEM_READ_WRITE | MEM_SVM_FINE_GRAIN_BUFFER;
                    (device.api.clSVMAlloc)(context, flags, bytes, alignment)
                }
                (Some(it), Memory::Device) => {
                    (it.clDeviceMemAllocINTEL)(context, device.id, plain, bytes, alignment, status)
                }
                (Some(it), Memory::Pinned) => {
                    (it.clHostMemAllocINTEL)(context, plain, bytes, alignment, status)
                }
                (Some(it), Memory::Managed) => {
                    (it.clSharedMemAllocINTEL)(context, device.id, plain, bytes, alignment, status)
                }
            }
        }
    }

    /// # Safety
    ///
    /// `start` must be from [`Self::allocate`] in `context`, and no command may use it any more.
    pub(super) unsafe fn free(&self, context: Handle, start: *mut u8) {
        // SAFETY: promised by the caller. A kernel that may reach any allocation counts as using
        // this one too, which the blocking call allows for. It fails only for a wrong argument.
        unsafe {
            match &self.unified {
                None => (self.device.api.clSVMFree)(context, start),
                Some(it) => _ = (it.clMemBlockingFreeINTEL)(context, start),
            }
        }
    }

    /// Queues a copy, and stores its event unless `event` is null.
    ///
    /// # Safety
    ///
    /// `queue` must be live. Both sides must be valid for `bytes` until the copy is done.
    #[inline]
    pub(super) unsafe fn copy(
        &self,
        queue: Handle,
        to: *mut u8,
        from: *const u8,
        bytes: usize,
        event: *mut Handle,
    ) -> Result<()> {
        let (name, copy) = match &self.unified {
            None => ("clEnqueueSVMMemcpy", self.device.api.clEnqueueSVMMemcpy),
            Some(it) => ("clEnqueueMemcpyINTEL", it.clEnqueueMemcpyINTEL),
        };
        // SAFETY: promised by the caller.
        let status = unsafe { copy(queue, 0, to, from, bytes, 0, null(), event) };
        check(name, status)
    }

    /// # Safety
    ///
    /// `queue` must be live, and `to` must be `bytes` of its context's memory.
    pub(super) unsafe fn fill(
        &self,
        queue: Handle,
        to: *mut u8,
        byte: u8,
        bytes: usize,
    ) -> Result<()> {
        let (name, fill) = match &self.unified {
            None => ("clEnqueueSVMMemFill", self.device.api.clEnqueueSVMMemFill),
            Some(it) => ("clEnqueueMemFillINTEL", it.clEnqueueMemFillINTEL),
        };
        // Drivers fill one pattern at a time, so take the longest that OpenCL allows here.
        let pattern = [byte; 128];
        let length = 1 << (to.addr() | bytes | pattern.len()).trailing_zeros();
        let (pattern, none) = (pattern.as_ptr(), null_mut());
        // SAFETY: promised by the caller. The pattern is copied before the call returns.
        let status = unsafe { fill(queue, to, pattern, length, bytes, 0, none, none) };
        check(name, status)
    }

    /// # Safety
    ///
    /// `kernel` must be live, and no other thread may be setting its arguments.
    #[inline]
    pub(super) unsafe fn set_argument(
        &self,
        kernel: Handle,
        index: u32,
        pointer: *const u8,
    ) -> Result<()> {
        let api = self.device.api;
        // SAFETY: promised by the caller.
        unsafe {
            match &self.unified {
                None => call!(api, clSetKernelArgSVMPointer(kernel, index, pointer)),
                Some(it) => call!(it, clSetKernelArgMemPointerINTEL(kernel, index, pointer)),
            }
        }
    }

    /// Lets `kernel` reach every allocation, now and later. It gives false if the driver must be
    /// told of each one instead.
    ///
    /// # Safety
    ///
    /// As for [`Self::set_argument`].
    pub(super) unsafe fn open_all_to(&self, kernel: Handle) -> Result<bool> {
        if self.unified.is_none() {
            return Ok(self.device.reaches_all_memory());
        }
        let (api, yes) = (self.device.api, 1_u32);
        let (bytes, yes) = (size_of_val(&yes), (&raw const yes).cast::<c_void>());
        for kind in KERNEL_EXEC_INFO_INDIRECT_ACCESS_INTEL {
            // SAFETY: promised by the caller. Each of these takes a `cl_bool`.
            unsafe { call!(api, clSetKernelExecInfo(kernel, kind, bytes, yes))? };
        }
        Ok(true)
    }
}
