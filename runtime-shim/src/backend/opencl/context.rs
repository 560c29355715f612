//! One device's OpenCL context, and its allocations.

use std::alloc::{self, Layout};
use std::ptr;
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering};

use super::memory::MemoryCalls;
use crate::backend::cl::DeviceId;
use crate::backend::cl::ffi::*;
use crate::driver::{
    ALLOCATION_ALIGNMENT, DevicePtr, DriverError, Memory, Region, Result, Sharing,
};
use crate::support::{AddressMap, Lazy, lock};

/// It is never released, since kernels in `static`s refer to it.
pub(super) struct Context {
    pub(super) api: &'static Api,
    pub(super) device: DeviceId,
    pub(super) handle: Handle,
    pub(super) calls: &'static MemoryCalls,
    pub(super) allocations: Mutex<Allocations>,
    /// Whether any allocation has been out of the reach of kernels.
    has_hidden_memory: AtomicBool,
    placeholder: Lazy<DevicePtr<u8>>,
}

/// The live allocations of a context.
#[derive(Default)]
pub(super) struct Allocations {
    by_address: AddressMap<Region>,
    /// Changes whenever the set does.
    pub(super) generation: u64,
}

impl Allocations {
    pub(super) fn iter(&self) -> impl Iterator<Item = &Region> {
        self.by_address.entries().iter().map(|(_, region)| region)
    }

    pub(super) fn containing(&self, address: usize) -> Option<Region> {
        let (start, allocation) = self.by_address.last_up_to(address)?;
        (address - start < allocation.bytes).then_some(*allocation)
    }
}

impl Context {
    pub(super) fn new(device: DeviceId, calls: &'static MemoryCalls) -> Result<&'static Self> {
        let (api, none) = (device.api, ptr::null_mut());
        // SAFETY: the list of one device is valid, and the other arguments may be null.
        let handle =
            unsafe { create!(api, clCreateContext(ptr::null(), 1, &device.id, none, none))? };
        Ok(Box::leak(Box::new(Self {
            api,
            device,
            handle,
            calls,
            allocations: Mutex::default(),
            has_hidden_memory: AtomicBool::new(false),
            placeholder: Lazy::new(),
        })))
    }

    pub(super) fn allocate(&self, memory: Memory, bytes: usize) -> Result<DevicePtr<u8>> {
        let is_visible_to_kernels = memory != Memory::Pinned || self.calls.sharing != Sharing::None;
        let start = if is_visible_to_kernels {
            self.allocate_unlisted(memory, bytes)?
        } else {
            // SAFETY: no allocation is empty.
            or_out_of_memory(unsafe { alloc::alloc(host_layout(bytes)?) }, bytes)?
        };
        let allocation = Region {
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

    /// Frees an allocation once `wait` has outlasted every command that may use it.
    pub(super) fn free(
        &self,
        start: DevicePtr<u8>,
        wait: impl FnOnce() -> Result<()>,
    ) -> Result<()> {
        // It leaves the list first, so that no launch after the wait is told of it.
        let mut allocations = lock(&self.allocations);
        let removed = allocations.by_address.remove(start.as_raw().addr());
        let allocation = removed.ok_or_else(|| error("clSVMFree", INVALID_VALUE))?;
        allocations.generation += 1;
        drop(allocations);

        wait()?;
        // SAFETY: it was allocated in this way, and no command uses it any more.
        unsafe {
            if allocation.is_visible_to_kernels {
                self.calls.free(self.handle, start.as_raw());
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
        let allocate = || self.allocate_unlisted(Memory::Device, ALLOCATION_ALIGNMENT);
        self.placeholder.get_or_try(allocate).copied()
    }

    /// Allocates memory that is not among the context's [`Allocations`].
    pub(super) fn allocate_unlisted(&self, memory: Memory, bytes: usize) -> Result<DevicePtr<u8>> {
        // SAFETY: the context is live.
        let start = unsafe { self.calls.allocate(self.handle, memory, bytes) };
        or_out_of_memory(start, bytes)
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

fn out_of_memory(bytes: usize) -> DriverError {
    DriverError::OutOfMemory {
        bytes: bytes as u128,
    }
}
