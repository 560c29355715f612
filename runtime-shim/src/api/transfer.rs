//! What a stream does with memory: allocations, copies and fills.

use std::any::{self, TypeId};

use bytemuck::{AnyBitPattern, CheckedBitPattern, NoUninit, Zeroable};

use super::error::{Error, Result};
use super::memory::{Buffer, Slice, SliceMut};
use super::stream::Stream;
use crate::driver::{Completion, DriverError};

impl Stream {
    /// Allocates a buffer of `len` zeros.
    pub fn zeros<T: Copy + Zeroable>(&self, len: usize) -> Result<Buffer<T>> {
        let mut buffer = Buffer::allocate(self.device, len)?;
        self.fill_with_bytes(buffer.slice_mut(..), &[0])?;
        Ok(buffer)
    }

    /// Allocates a buffer of `len` elements without the time that it takes to zero them.
    ///
    /// # Safety
    ///
    /// Each element must be written before it is downloaded or copied.
    pub unsafe fn uninit<T: Copy>(&self, len: usize) -> Result<Buffer<T>> {
        Buffer::allocate(self.device, len)
    }

    /// Allocates a buffer that holds a copy of `source`, and waits for the copy.
    pub fn upload<T: Copy>(&self, source: &[T]) -> Result<Buffer<T>> {
        let mut buffer = Buffer::<T>::allocate(self.device, source.len())?;
        // SAFETY: the buffer is new, and as long as `source`.
        unsafe { self.copy_and_wait(buffer.as_mut_ptr(), source.as_ptr(), source.len())? };
        Ok(buffer)
    }

    /// Copies `source` to a buffer or slice of the same length, and waits for the copy.
    pub fn upload_into<'a, T: Copy + 'a>(
        &self,
        source: &[T],
        destination: impl Into<SliceMut<'a, T>>,
    ) -> Result<()> {
        let mut destination = destination.into();
        same_length(source.len(), destination.len())?;
        destination.claim(self, "upload_into")?;
        // SAFETY: both sides are borrowed for the call, and equally long.
        unsafe { self.copy_and_wait(destination.as_mut_ptr(), source.as_ptr(), source.len()) }
    }

    /// Waits for the work on a buffer or slice, and returns its elements.
    ///
    /// # Errors
    ///
    /// [`Error::Fault`] if a kernel asserted or aborted. [`Error::InvalidValue`] if `T` is a type
    /// such as `bool`, and an element is none of its values.
    pub fn download<'a, T: CheckedBitPattern + 'static>(
        &self,
        source: impl Into<Slice<'a, T>>,
    ) -> Result<Vec<T>> {
        let source = source.into();
        let len = source.len();
        source.claim(self, "download")?;
        let mut values = Vec::<T>::new();
        values
            .try_reserve_exact(len)
            .map_err(|_| Error::OutOfMemory {
                bytes: (len * size_of::<T>()) as u128,
            })?;
        // SAFETY: there is room for `len` elements, and the source is borrowed for the call.
        unsafe { self.copy_and_wait(values.as_mut_ptr(), source.as_ptr(), len)? };
        // A type that is its own `Bits` is valid for any bytes, so it needs no check.
        if TypeId::of::<T>() != TypeId::of::<T::Bits>() {
            // SAFETY: the elements have been written. `Bits` has `T`'s layout, and any pattern.
            let bits = unsafe { std::slice::from_raw_parts(values.as_ptr().cast(), len) };
            if let Some(index) = bits.iter().position(|bits| !T::is_valid_bit_pattern(bits)) {
                let type_name = any::type_name::<T>();
                return Err(Error::InvalidValue { type_name, index });
            }
        }
        // SAFETY: all `len` elements have been written, and are valid.
        unsafe { values.set_len(len) };
        Ok(values)
    }

    /// Like [`download`](Self::download), into host memory of the same length.
    pub fn download_into<'a, T: AnyBitPattern>(
        &self,
        source: impl Into<Slice<'a, T>>,
        destination: &mut [T],
    ) -> Result<()> {
        let source = source.into();
        same_length(source.len(), destination.len())?;
        source.claim(self, "download_into")?;
        // SAFETY: both sides are borrowed for the call and equally long, and any bytes are a `T`.
        unsafe { self.copy_and_wait(destination.as_mut_ptr(), source.as_ptr(), source.len()) }
    }

    /// Queues a copy between buffers, [pinned buffers](crate::PinnedBuffer) or slices of them, of
    /// the same length. It does not wait.
    pub fn copy<'a, T: Copy + 'a>(
        &self,
        source: impl Into<Slice<'a, T>>,
        destination: impl Into<SliceMut<'a, T>>,
    ) -> Result<()> {
        let (source, mut destination) = (source.into(), destination.into());
        same_length(source.len(), destination.len())?;
        source.claim(self, "copy")?;
        destination.claim(self, "copy")?;
        let (to, from) = (destination.as_mut_ptr().cast(), source.as_ptr().cast());
        // SAFETY: the sides are equally long, and claimed. Freeing either waits for the copy.
        unsafe { self.copy_bytes(to, from, source.len() * size_of::<T>(), Completion::Queue)? };
        Ok(())
    }

    /// Sets every element of a buffer or slice to `value`.
    pub fn fill<'a, T: NoUninit>(
        &self,
        destination: impl Into<SliceMut<'a, T>>,
        value: T,
    ) -> Result<()> {
        self.fill_with_bytes(destination.into(), bytemuck::bytes_of(&value))
    }

    fn fill_with_bytes<T>(&self, mut destination: SliceMut<'_, T>, pattern: &[u8]) -> Result<()> {
        destination.claim(self, "fill")?;
        let bytes = destination.len() * size_of::<T>();
        // SAFETY: the slice is claimed, and a pattern is one byte or one element.
        unsafe { self.fill_bytes(destination.as_mut_ptr().cast(), pattern, bytes) }
    }

    /// # Safety
    ///
    /// `to` must be `bytes` of this device's memory, a whole number of patterns.
    pub(crate) unsafe fn fill_bytes(
        &self,
        to: *mut u8,
        pattern: &[u8],
        bytes: usize,
    ) -> Result<()> {
        if bytes == 0 {
            return Ok(());
        }
        // SAFETY: every range below is within the `bytes` that the caller vouches for.
        unsafe {
            if pattern.iter().all(|&byte| byte == pattern[0]) {
                return Ok(self
                    .device
                    .driver()?
                    .fill(self.raw, to, pattern[0], bytes)?);
            }
            // No runtime fills with patterns of every size, so write one and keep doubling it.
            self.copy_bytes(to, pattern.as_ptr(), pattern.len(), Completion::Wait)?;
            let mut done = pattern.len();
            while done < bytes {
                let more = done.min(bytes - done);
                self.copy_bytes(to.wrapping_add(done), to, more, Completion::Queue)?;
                done += more;
            }
        }
        Ok(())
    }

    /// Copies `len` elements after all earlier work, waits, and reports a kernel's fault.
    ///
    /// # Safety
    ///
    /// As for [`copy_bytes`](Self::copy_bytes).
    pub(crate) unsafe fn copy_and_wait<T>(
        &self,
        to: *mut T,
        from: *const T,
        len: usize,
    ) -> Result<()> {
        let bytes = len * size_of::<T>();
        if bytes == 0 {
            return self.synchronize();
        }
        // SAFETY: promised by the caller.
        self.drain(|| unsafe { self.copy_bytes(to.cast(), from.cast(), bytes, Completion::Wait) })
    }

    /// # Safety
    ///
    /// Each side must be `bytes` of host memory or of this device's, valid until the copy is done.
    pub(crate) unsafe fn copy_bytes(
        &self,
        to: *mut u8,
        from: *const u8,
        bytes: usize,
        completion: Completion,
    ) -> Result<(), DriverError> {
        if bytes == 0 {
            return Ok(());
        }
        // SAFETY: promised by the caller; the stream is valid while `self` lives.
        unsafe {
            self.device
                .driver()?
                .copy(self.raw, to, from, bytes, completion)
        }
    }
}

fn same_length(source: usize, destination: usize) -> Result<()> {
    if source == destination {
        return Ok(());
    }
    Err(Error::LengthMismatch {
        source,
        destination,
    })
}
