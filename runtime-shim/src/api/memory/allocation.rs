//! Untyped memory that is freed on drop.

use std::alloc::Layout;

use super::slice::Slice;
use super::usage::{Access, Owner, Usage};
use crate::api::device::Device;
use crate::api::error::{Error, Result};
use crate::api::ledger::HOST_MEMORY;
use crate::driver::{ALLOCATION_ALIGNMENT, DevicePtr, Memory};

pub(super) struct Allocation {
    pub(super) device: Device,
    memory: Memory,
    /// What the driver returned, or null when there are no bytes.
    base: DevicePtr<u8>,
    usage: Usage,
}

impl Allocation {
    /// Makes room for `len` elements of `T`.
    pub(super) fn new<T>(device: Device, memory: Memory, len: usize) -> Result<Self> {
        let too_large = Error::OutOfMemory {
            bytes: len as u128 * size_of::<T>() as u128,
        };
        let base = match Layout::array::<T>(len).map_err(|_| too_large)?.size() {
            0 => DevicePtr::null(),
            bytes => {
                let slack = align_of::<T>().saturating_sub(ALLOCATION_ALIGNMENT);
                device.driver()?.allocate(memory, bytes + slack)?
            }
        };
        Ok(Self::adopt(device, memory, base))
    }

    pub(super) fn adopt(device: Device, memory: Memory, base: DevicePtr<u8>) -> Self {
        HOST_MEMORY.remove(base.as_raw().addr());
        Self {
            device,
            memory,
            base,
            usage: Usage::default(),
        }
    }

    /// The first element.
    #[inline]
    pub(super) fn start<T>(&self) -> DevicePtr<T> {
        let aligned = |address: usize| address.next_multiple_of(align_of::<T>());
        DevicePtr::from_raw(self.base.as_raw().map_addr(aligned).cast())
    }

    /// The first `len` elements, for which there must be room.
    #[inline]
    pub(super) fn slice<T>(&self, len: usize) -> Slice<'_, T> {
        Slice {
            start: self.start(),
            len,
            owner: Owner {
                device: self.device,
                usage: Some(&self.usage),
                is_split: false,
            },
        }
    }

    pub(super) fn wait(&self, access: Access) -> Result<()> {
        self.usage.wait(self.device, access)
    }
}

impl Drop for Allocation {
    fn drop(&mut self) {
        if !self.base.is_null()
            && let Ok(driver) = self.device.driver()
        {
            // SAFETY: the memory is ours. If the device cannot be waited for, it stays allocated.
            let _ = unsafe { driver.free(self.memory, self.base) };
        }
    }
}
