//! Addresses in device memory.

use std::fmt;
use std::hash::{Hash, Hasher};
use std::ptr;

/// A `T*` in device memory: what a pointer in a struct or in a buffer is.
///
/// It keeps nothing alive, and the host cannot read through it.
///
/// ```
/// let stream = hipspv::Device::open()?.stream()?;
/// let matrix = stream.zeros::<f32>(2 * 8)?;
/// let rows = stream.upload(&[matrix.device_ptr(), matrix.device_ptr().offset(8)])?;
/// assert_eq!(stream.download(&rows)?[1], matrix.slice(8..).device_ptr());
/// # Ok::<(), hipspv::Error>(())
/// ```
#[repr(transparent)]
pub struct DevicePtr<T>(*mut T);

// SAFETY: it is only an address; nothing safe reads through it.
unsafe impl<T> Send for DevicePtr<T> {}
// SAFETY: as above.
unsafe impl<T> Sync for DevicePtr<T> {}
// SAFETY: zero is the null pointer.
unsafe impl<T> bytemuck::Zeroable for DevicePtr<T> {}
// SAFETY: any bits are an address, and there is no padding.
unsafe impl<T: 'static> bytemuck::Pod for DevicePtr<T> {}

impl<T> DevicePtr<T> {
    /// The null pointer.
    pub const fn null() -> Self {
        Self(ptr::null_mut())
    }

    /// A pointer from host code or a HIP library.
    #[inline]
    pub const fn from_raw(pointer: *mut T) -> Self {
        Self(pointer)
    }

    /// The pointer as host code and HIP libraries take it.
    #[inline]
    pub const fn as_raw(self) -> *mut T {
        self.0
    }

    /// Whether this is the null pointer.
    pub const fn is_null(self) -> bool {
        self.0.is_null()
    }

    /// The same address, for another type.
    #[inline]
    pub const fn cast<U>(self) -> DevicePtr<U> {
        DevicePtr(self.0.cast())
    }

    /// The address `count` elements further on.
    #[must_use]
    pub const fn offset(self, count: isize) -> Self {
        Self(self.0.wrapping_offset(count))
    }
}

impl<T> Clone for DevicePtr<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for DevicePtr<T> {}

impl<T> Default for DevicePtr<T> {
    fn default() -> Self {
        Self::null()
    }
}

impl<T> PartialEq for DevicePtr<T> {
    fn eq(&self, other: &Self) -> bool {
        self.0 == other.0
    }
}

impl<T> Eq for DevicePtr<T> {}

impl<T> Hash for DevicePtr<T> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.0.hash(state);
    }
}

impl<T> fmt::Debug for DevicePtr<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "DevicePtr({:p})", self.0)
    }
}
