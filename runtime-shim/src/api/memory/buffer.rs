//! Device memory that Rust owns.

use std::fmt;
use std::marker::PhantomData;
use std::mem::ManuallyDrop;
use std::ops::RangeBounds;

use super::allocation::Allocation;
use super::slice::{InPlace, Slice, SliceMut};
use crate::api::device::Device;
use crate::api::error::Result;
use crate::driver::{ALLOCATION_ALIGNMENT, DevicePtr, Memory};

/// An array in a device's memory, made by a [`Stream`](crate::Stream).
///
/// Pass `&buffer` for a kernel's `const T*`, and `&mut buffer` for its `T*`. Like `hipFree`,
/// dropping a buffer waits for the work that the device has been given, so make buffers outside
/// hot loops.
///
/// ```
/// let stream = hipspv::Device::open()?.stream()?;
/// let mut buffer = stream.upload(&[1, 2, 3, 4])?;
/// stream.fill(buffer.slice_mut(2..), 0)?;
/// assert_eq!(stream.download(&buffer)?, [1, 2, 0, 0]);
/// # Ok::<(), hipspv::Error>(())
/// ```
pub struct Buffer<T> {
    allocation: Allocation,
    len: usize,
    element: PhantomData<fn(T) -> T>,
}

impl<T> Buffer<T> {
    pub(crate) fn allocate(device: Device, len: usize) -> Result<Self> {
        Ok(Self {
            allocation: Allocation::new::<T>(device, Memory::Device, len)?,
            len,
            element: PhantomData,
        })
    }

    /// Takes over memory from `hipMalloc` or [`into_raw`](Self::into_raw).
    /// `hipDeviceReset` leaves it alone from then on.
    ///
    /// # Safety
    ///
    /// `start` must be such an allocation on `device`, of `len` initialised and aligned elements.
    /// Nothing else may free it.
    pub unsafe fn from_raw(device: Device, start: DevicePtr<T>, len: usize) -> Self {
        Self {
            allocation: Allocation::adopt(device, Memory::Device, start.cast()),
            len,
            element: PhantomData,
        }
    }

    /// Gives up the memory, which `hipFree` or [`from_raw`](Self::from_raw) can then free.
    /// `hipDeviceReset` does not.
    pub fn into_raw(self) -> DevicePtr<T> {
        const {
            assert!(
                align_of::<T>() <= ALLOCATION_ALIGNMENT,
                "the elements would not be at the start of the allocation"
            );
        }
        ManuallyDrop::new(self).device_ptr()
    }

    /// The number of elements.
    pub fn len(&self) -> usize {
        self.len
    }

    /// Whether there are no elements.
    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// The device that holds the memory.
    pub fn device(&self) -> Device {
        self.allocation.device
    }

    /// The address, to put in a struct or another buffer. Work that reaches the memory that way is
    /// not ordered across streams.
    pub fn device_ptr(&self) -> DevicePtr<T> {
        self.allocation.start()
    }

    /// The address, for host code or a HIP library.
    pub fn as_ptr(&self) -> *const T {
        self.device_ptr().as_raw()
    }

    /// The address, for host code or a HIP library that writes to it.
    pub fn as_mut_ptr(&mut self) -> *mut T {
        self.device_ptr().as_raw()
    }

    /// Part of the buffer.
    ///
    /// # Panics
    ///
    /// If `range` is out of bounds.
    #[track_caller]
    pub fn slice(&self, range: impl RangeBounds<usize>) -> Slice<'_, T> {
        Slice::from(self).slice(range)
    }

    /// Part of the buffer, to write to.
    ///
    /// # Panics
    ///
    /// If `range` is out of bounds.
    #[track_caller]
    pub fn slice_mut(&mut self, range: impl RangeBounds<usize>) -> SliceMut<'_, T> {
        SliceMut(self.slice(range))
    }

    /// The elements before `middle`, and the rest.
    ///
    /// # Panics
    ///
    /// If `middle` is past the end.
    #[track_caller]
    pub fn split_at_mut(&mut self, middle: usize) -> (SliceMut<'_, T>, SliceMut<'_, T>) {
        SliceMut::from(self).split_at(middle)
    }

    /// A handle that can be passed for several parameters of one kernel.
    pub fn in_place(&mut self) -> InPlace<'_, T> {
        SliceMut::from(self).in_place()
    }
}

impl<'a, T> From<&'a Buffer<T>> for Slice<'a, T> {
    #[inline]
    fn from(buffer: &'a Buffer<T>) -> Self {
        buffer.allocation.slice(buffer.len)
    }
}

impl<'a, T> From<&'a mut Buffer<T>> for SliceMut<'a, T> {
    #[inline]
    fn from(buffer: &'a mut Buffer<T>) -> Self {
        Self(Slice::from(&*buffer))
    }
}

impl<T> fmt::Debug for Buffer<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        Slice::from(self).describe("Buffer", f)
    }
}
