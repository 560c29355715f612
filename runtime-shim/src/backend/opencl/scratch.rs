//! Room on the device for arguments that are too large to be passed.

use super::context::Context;
use crate::backend::cl::ffi::*;
use crate::driver::{DevicePtr, Memory, Result};

/// Device memory that one queue reuses from command to command.
pub(super) struct Scratch {
    context: &'static Context,
    start: DevicePtr<u8>,
    bytes: usize,
}

impl Scratch {
    pub(super) fn new(context: &'static Context) -> Self {
        Self {
            context,
            start: DevicePtr::null(),
            bytes: 0,
        }
    }

    /// Makes room for `bytes`. `queue` must be the one whose commands use this memory.
    #[inline]
    pub(super) fn reserve(&mut self, queue: Handle, bytes: usize) -> Result<*mut u8> {
        if bytes > self.bytes {
            // SAFETY: the queue is live.
            unsafe { call!(self.context.api, clFinish(queue))? };
            let start = self.context.allocate_unlisted(Memory::Device, bytes)?;
            *self = Self {
                context: self.context,
                start,
                bytes,
            };
        }
        Ok(self.start.as_raw())
    }
}

impl Drop for Scratch {
    fn drop(&mut self) {
        if !self.start.is_null() {
            // SAFETY: the memory is ours, and its queue is idle when it is replaced or dropped.
            unsafe {
                self.context
                    .calls
                    .free(self.context.handle, self.start.as_raw())
            };
        }
    }
}
