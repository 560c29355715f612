//! Host memory that copies can use without the host waiting for them.

use std::fmt;
use std::marker::PhantomData;
use std::ops::RangeBounds;
use std::ptr::{self, NonNull};

use bytemuck::Pod;

use super::allocation::Allocation;
use super::slice::{Slice, SliceMut};
use super::usage::Access;
use crate::api::device::Device;
use crate::api::error::Result;
use crate::driver::Memory;

/// An array in page-locked host memory, for [`Stream::copy`](crate::Stream::copy).
///
/// Such a copy does not wait. The waiting is done when the host next looks at the elements.
///
/// ```
/// let device = hipspv::Device::open()?;
/// let stream = device.stream()?;
/// let mut host = hipspv::PinnedBuffer::<u32>::zeros(device, 3)?;
/// let mut buffer = stream.zeros::<u32>(3)?;
///
/// host.as_mut_slice()?.copy_from_slice(&[1, 2, 3]);
/// stream.copy(&host, &mut buffer)?;
/// stream.copy(buffer.slice(1..), host.slice_mut(..2))?;
/// assert_eq!(host.as_slice()?, [2, 3, 3]);
/// # Ok::<(), hipspv::Error>(())
/// ```
pub struct PinnedBuffer<T> {
    allocation: Allocation,
    len: usize,
    element: PhantomData<T>,
}

impl<T: Pod> PinnedBuffer<T> {
    /// Allocates `len` zeros, for copies on `device`.
    pub fn zeros(device: Device, len: usize) -> Result<Self> {
        let buffer = Self {
            allocation: Allocation::new::<T>(device, Memory::Pinned, len)?,
            len,
            element: PhantomData,
        };
        // SAFETY: the memory is the host's, and has room for `len` elements.
        unsafe { buffer.elements().cast::<T>().write_bytes(0, len) };
        Ok(buffer)
    }

    /// The number of elements.
    pub fn len(&self) -> usize {
        self.len
    }

    /// Whether there are no elements.
    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// Waits for copies into the buffer, and gives its elements.
    pub fn as_slice(&self) -> Result<&[T]> {
        self.allocation.wait(Access::Read)?;
        // SAFETY: any bytes are a `T`. No write is in flight, and none can start under `&self`.
        Ok(unsafe { &*self.elements() })
    }

    /// Waits for copies into and out of the buffer, and gives its elements.
    pub fn as_mut_slice(&mut self) -> Result<&mut [T]> {
        self.allocation.wait(Access::Write)?;
        // SAFETY: any bytes are a `T`. No copy is in flight, and none can start under `&mut self`.
        Ok(unsafe { &mut *self.elements() })
    }

    /// Part of the buffer, to copy from.
    ///
    /// # Panics
    ///
    /// If `range` is out of bounds.
    #[track_caller]
    pub fn slice(&self, range: impl RangeBounds<usize>) -> Slice<'_, T> {
        Slice::from(self).slice(range)
    }

    /// Part of the buffer, to copy to.
    ///
    /// # Panics
    ///
    /// If `range` is out of bounds.
    #[track_caller]
    pub fn slice_mut(&mut self, range: impl RangeBounds<usize>) -> SliceMut<'_, T> {
        SliceMut(self.slice(range))
    }

    fn elements(&self) -> *mut [T] {
        let start = NonNull::new(self.allocation.start().as_raw()).unwrap_or(NonNull::dangling());
        ptr::slice_from_raw_parts_mut(start.as_ptr(), self.len)
    }
}

impl<'a, T> From<&'a PinnedBuffer<T>> for Slice<'a, T> {
    fn from(buffer: &'a PinnedBuffer<T>) -> Self {
        buffer.allocation.slice(buffer.len)
    }
}

impl<'a, T> From<&'a mut PinnedBuffer<T>> for SliceMut<'a, T> {
    fn from(buffer: &'a mut PinnedBuffer<T>) -> Self {
        Self(Slice::from(&*buffer))
    }
}

impl<T> fmt::Debug for PinnedBuffer<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        Slice::from(self).describe("PinnedBuffer", f)
    }
}
