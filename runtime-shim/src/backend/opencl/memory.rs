//! Device pointers, as shared virtual memory.

use std::alloc::{self, Layout};
use std::collections::BTreeMap;
use std::sync::atomic::Ordering;

use super::context::Context;
use crate::backend::cl::api::*;
use crate::backend::{ALLOCATION_ALIGNMENT, Memory};
use crate::sync::lock;
use crate::{DevicePtr, Error, Result};

/// The live allocations of a context.
#[derive(Default)]
pub(super) struct Allocations {
    by_address: BTreeMap<usize, Allocation>,
    /// Changes whenever the set does.
    pub(super) generation: u64,
}

/// One allocation.
#[derive(Clone, Copy)]
pub(crate) struct Allocation {
    pub(crate) start: DevicePtr<u8>,
    pub(crate) bytes: usize,
    pub(crate) memory: Memory,
    /// False for pinned memory on a device that can share none with the host.
    pub(crate) is_visible_to_kernels: bool,
}

/// Device memory that one queue reuses from command to command.
pub(super) struct Scratch {
    context: &'static Context,
    start: DevicePtr<u8>,
    bytes: usize,
}

impl Allocations {
    pub(super) fn iter(&self) -> impl Iterator<Item = &Allocation> {
        self.by_address.values()
    }

    pub(super) fn containing(&self, address: usize) -> Option<Allocation> {
        let (start, allocation) = self.by_address.range(..=address).next_back()?;
        (address - start < allocation.bytes).then_some(*allocation)
    }
}

impl Context {
    pub(super) fn allocate(&self, memory: Memory, bytes: usize) -> Result<DevicePtr<u8>> {
        let is_visible_to_kernels = memory != Memory::Pinned || self.device.can_share_memory();
        let start = match memory {
            Memory::Device => self.allocate_svm(MEM_READ_WRITE, bytes)?,
            _ if is_visible_to_kernels => {
                self.allocate_svm(MEM_READ_WRITE | MEM_SVM_FINE_GRAIN_BUFFER, bytes)?
            }
            // SAFETY: no allocation is empty.
            _ => or_out_of_memory(unsafe { alloc::alloc(host_layout(bytes)?) }, bytes)?,
        };
        let allocation = Allocation {
            start,
            bytes,
            memory,
            is_visible_to_kernels,
        };
        (self.has_hidden_memory).fetch_or(!is_visible_to_kernels, Ordering::Relaxed);
        let mut allocations = lock(&self.allocations);
        allocations
            .by_address
            .insert(start.as_raw().addr(), allocation);
        allocations.generation += 1;
        Ok(start)
    }

    pub(super) fn free(&self, start: DevicePtr<u8>) -> Result<()> {
        // First out of the list, so that no launch after the wait is told of it.
        let mut allocations = lock(&self.allocations);
        let removed = allocations.by_address.remove(&start.as_raw().addr());
        let allocation = removed.ok_or_else(|| error("clSVMFree", INVALID_VALUE))?;
        allocations.generation += 1;
        drop(allocations);

        self.synchronize()?;
        // SAFETY: it was allocated in this way, and no command uses it any more.
        unsafe {
            if allocation.is_visible_to_kernels {
                (self.api.clSVMFree)(self.handle, start.as_raw());
            } else {
                alloc::dealloc(start.as_raw(), host_layout(allocation.bytes)?);
            }
        }
        Ok(())
    }

    /// Refuses pinned memory that a kernel cannot reach, which a driver may take without a word.
    #[inline]
    pub(super) fn check_argument(&self, pointer: *const u8) -> Result<()> {
        let is_hidden = self.has_hidden_memory.load(Ordering::Relaxed) && {
            let found = lock(&self.allocations).containing(pointer.addr());
            found.is_some_and(|allocation| !allocation.is_visible_to_kernels)
        };
        let status = if is_hidden {
            INVALID_ARG_VALUE
        } else {
            SUCCESS
        };
        check("passing pinned memory to a kernel of this device", status)
    }

    /// A little memory that is never used or freed.
    pub(super) fn placeholder(&self) -> Result<DevicePtr<u8>> {
        let allocate = || self.allocate_svm(MEM_READ_WRITE, ALLOCATION_ALIGNMENT);
        self.placeholder.get_or_try(allocate).copied()
    }

    fn allocate_svm(&self, flags: u64, bytes: usize) -> Result<DevicePtr<u8>> {
        // SAFETY: the context is live, and every device has a type with this alignment, `long16`.
        let start = unsafe {
            (self.api.clSVMAlloc)(self.handle, flags, bytes, ALLOCATION_ALIGNMENT as u32)
        };
        or_out_of_memory(start, bytes)
    }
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
            let start = self.context.allocate_svm(MEM_READ_WRITE, bytes)?;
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
            unsafe { (self.context.api.clSVMFree)(self.context.handle, self.start.as_raw()) };
        }
    }
}

fn host_layout(bytes: usize) -> Result<Layout> {
    Layout::from_size_align(bytes, ALLOCATION_ALIGNMENT).map_err(|_| out_of_memory(bytes))
}

fn or_out_of_memory(start: *mut u8, bytes: usize) -> Result<DevicePtr<u8>> {
    Some(DevicePtr::from_raw(start))
        .filter(|start| !start.is_null())
        .ok_or(out_of_memory(bytes))
}

fn out_of_memory(bytes: usize) -> Error {
    Error::OutOfMemory {
        bytes: bytes as u128,
    }
}
