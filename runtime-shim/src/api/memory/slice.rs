//! Borrowed parts of buffers.

use std::ops::{Bound, RangeBounds};
use std::{any, fmt};

use super::usage::{Access, Owner};
use crate::api::device::Device;
use crate::api::error::Result;
use crate::api::stream::Stream;
use crate::driver::DevicePtr;

/// Part of a buffer, to read. It fits wherever `&buffer` does.
///
/// ```
/// let stream = hipspv::Device::open()?.stream()?;
/// let buffer = stream.upload(&[1, 2, 3, 4])?;
/// let middle = buffer.slice(1..3);
/// assert_eq!(stream.download(middle)?, [2, 3]);
/// # Ok::<(), hipspv::Error>(())
/// ```
pub struct Slice<'a, T> {
    pub(super) start: DevicePtr<T>,
    pub(super) len: usize,
    pub(super) owner: Owner<'a>,
}

/// Part of a buffer, to write. It fits wherever `&mut buffer` does.
///
/// ```
/// let stream = hipspv::Device::open()?.stream()?;
/// let mut buffer = stream.upload(&[1, 2, 3, 4])?;
/// let (front, back) = buffer.split_at_mut(2);
/// stream.copy(&back, front)?;
/// assert_eq!(stream.download(&buffer)?, [3, 4, 3, 4]);
/// # Ok::<(), hipspv::Error>(())
/// ```
pub struct SliceMut<'a, T>(pub(super) Slice<'a, T>);

/// A buffer that is both the input and the output of a kernel.
///
/// ```
/// fn negate(_x: impl hipspv::ConstPointer<f32>, _y: impl hipspv::MutPointer<f32>) {}
///
/// let mut buffer = hipspv::Device::open()?.stream()?.zeros::<f32>(8)?;
/// let both = buffer.in_place();
/// negate(both, both);
/// # Ok::<(), hipspv::Error>(())
/// ```
pub struct InPlace<'a, T>(pub(super) Slice<'a, T>);

impl<T> Clone for InPlace<'_, T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for InPlace<'_, T> {}

impl<T> fmt::Debug for InPlace<'_, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.describe("InPlace", f)
    }
}

impl<T> Slice<'_, T> {
    /// Borrows memory from host code or a HIP library. Work on it is not ordered across streams.
    ///
    /// # Safety
    ///
    /// `start` must be `len` initialised elements on `device`, which stay allocated while the slice
    /// lives and until the work that is queued on it is done.
    pub unsafe fn from_raw_parts(device: Device, start: DevicePtr<T>, len: usize) -> Self {
        let owner = Owner {
            device,
            usage: None,
            is_split: false,
        };
        Self { start, len, owner }
    }

    /// The number of elements.
    pub fn len(&self) -> usize {
        self.len
    }

    /// Whether there are no elements.
    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// The address, to put in a struct or another buffer.
    pub fn device_ptr(&self) -> DevicePtr<T> {
        self.start
    }

    /// The address, for host code or a HIP library.
    pub fn as_ptr(&self) -> *const T {
        self.start.as_raw()
    }

    /// Part of this slice.
    ///
    /// # Panics
    ///
    /// If `range` is out of bounds.
    #[must_use]
    #[track_caller]
    pub fn slice(&self, range: impl RangeBounds<usize>) -> Self {
        let start = match range.start_bound() {
            Bound::Included(&start) => Some(start),
            Bound::Excluded(start) => start.checked_add(1),
            Bound::Unbounded => Some(0),
        };
        let end = match range.end_bound() {
            Bound::Included(end) => end.checked_add(1),
            Bound::Excluded(&end) => Some(end),
            Bound::Unbounded => Some(self.len),
        };
        let (start, end) = start.zip(end).expect("the range overflows");
        assert!(
            start <= end && end <= self.len,
            "the range {start}..{end} is out of bounds for {} elements",
            self.len
        );
        Self {
            start: DevicePtr::from_raw(self.start.as_raw().wrapping_add(start)),
            len: end - start,
            owner: self.owner,
        }
    }

    pub(crate) fn claim(&self, stream: &Stream, operation: &'static str) -> Result<()> {
        self.owner.claim(stream, Access::Read, operation)
    }

    pub(super) fn describe(&self, kind: &str, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (element, len, device) = (any::type_name::<T>(), self.len, self.owner.device);
        write!(f, "{kind}([{element}; {len}] on {device})")
    }
}

impl<'a, T> SliceMut<'a, T> {
    /// Borrows memory from host code or a HIP library. Work on it is not ordered across streams.
    ///
    /// # Safety
    ///
    /// As for [`Slice::from_raw_parts`], and no other slice of the memory may be in use.
    pub unsafe fn from_raw_parts(device: Device, start: DevicePtr<T>, len: usize) -> Self {
        // SAFETY: promised by the caller.
        Self(unsafe { Slice::from_raw_parts(device, start, len) })
    }

    /// The number of elements.
    pub fn len(&self) -> usize {
        self.0.len
    }

    /// Whether there are no elements.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// The address, to put in a struct or another buffer.
    pub fn device_ptr(&self) -> DevicePtr<T> {
        self.0.start
    }

    /// The address, for host code or a HIP library that writes to it.
    pub fn as_mut_ptr(&mut self) -> *mut T {
        self.0.start.as_raw()
    }

    /// Part of this slice.
    ///
    /// # Panics
    ///
    /// If `range` is out of bounds.
    #[track_caller]
    pub fn slice(&self, range: impl RangeBounds<usize>) -> Slice<'_, T> {
        self.0.slice(range)
    }

    /// Part of this slice, to write to.
    ///
    /// # Panics
    ///
    /// If `range` is out of bounds.
    #[track_caller]
    pub fn slice_mut(&mut self, range: impl RangeBounds<usize>) -> SliceMut<'_, T> {
        SliceMut(self.0.slice(range))
    }

    /// The elements before `middle`, and the rest.
    ///
    /// # Panics
    ///
    /// If `middle` is past the end.
    #[track_caller]
    pub fn split_at(mut self, middle: usize) -> (Self, Self) {
        self.0.owner.is_split = true;
        (Self(self.0.slice(..middle)), Self(self.0.slice(middle..)))
    }

    /// A handle that can be passed for several parameters of one kernel.
    pub fn in_place(mut self) -> InPlace<'a, T> {
        // Copies of the handle may be on several threads.
        self.0.owner.is_split = true;
        InPlace(self.0)
    }

    pub(crate) fn claim(&self, stream: &Stream, operation: &'static str) -> Result<()> {
        self.0.owner.claim(stream, Access::Write, operation)
    }
}

impl<T> Clone for Slice<'_, T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for Slice<'_, T> {}

impl<'a, T> From<&Slice<'a, T>> for Slice<'a, T> {
    fn from(slice: &Self) -> Self {
        *slice
    }
}

impl<'a, T> From<&'a SliceMut<'_, T>> for Slice<'a, T> {
    fn from(slice: &'a SliceMut<'_, T>) -> Self {
        slice.0
    }
}

impl<'a, T> From<&'a mut SliceMut<'_, T>> for SliceMut<'a, T> {
    fn from(slice: &'a mut SliceMut<'_, T>) -> Self {
        Self(slice.0)
    }
}

impl<T> fmt::Debug for Slice<'_, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.describe("Slice", f)
    }
}

impl<T> fmt::Debug for SliceMut<'_, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.describe("SliceMut", f)
    }
}
