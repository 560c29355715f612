//! What can be passed for a kernel's pointer parameters.

use std::ptr;

use super::arg::Arg;
use super::buffer::Buffer;
use super::slice::{InPlace, Slice, SliceMut};
use super::usage::Access;
use crate::driver::DevicePtr;

/// What a kernel takes for a `const T*`: `&buffer`, a [`Slice`], a [`DevicePtr`], an `Option` of
/// one of those, or [`Null`].
///
/// ```
/// fn reads(_x: impl hipspv::ConstPointer<f32>) {}
///
/// let x = hipspv::Device::open()?.stream()?.zeros::<f32>(8)?;
/// reads(&x);
/// reads(x.slice(4..));
/// reads(x.device_ptr());
/// # Ok::<(), hipspv::Error>(())
/// ```
#[diagnostic::on_unimplemented(
    message = "the kernel takes a `const` pointer to `{T}`, and `{Self}` is not one",
    label = "expected `&Buffer<{T}>`, a slice of one, or a `DevicePtr<{T}>`",
    note = "`Stream::upload` copies host data to a buffer"
)]
pub trait ConstPointer<T>: ConstVoidPointer {}

/// What a kernel takes for a `T*`: `&mut buffer`, a [`SliceMut`], an [`InPlace`], a
/// [`DevicePtr`], an `Option` of one of those, or [`Null`].
///
/// ```
/// fn writes(_y: impl hipspv::MutPointer<f32>) {}
///
/// let mut y = hipspv::Device::open()?.stream()?.zeros::<f32>(8)?;
/// writes(&mut y);
/// writes(Some(y.slice_mut(4..)));
/// # Ok::<(), hipspv::Error>(())
/// ```
#[diagnostic::on_unimplemented(
    message = "the kernel takes a pointer to `{T}` that it may write through, and `{Self}` is not one",
    label = "expected `&mut Buffer<{T}>`, a mutable slice of one, or a `DevicePtr<{T}>`",
    note = "if the kernel only reads through it, make the parameter `const`"
)]
pub trait MutPointer<T>: MutVoidPointer {}

/// What a kernel takes for a `const void*`: a [`ConstPointer`] to any type.
///
/// ```
/// fn reads(_data: impl hipspv::ConstVoidPointer) {}
///
/// reads(&hipspv::Device::open()?.stream()?.zeros::<[u8; 3]>(8)?);
/// # Ok::<(), hipspv::Error>(())
/// ```
#[diagnostic::on_unimplemented(
    message = "the kernel takes a device pointer, and `{Self}` is not one",
    label = "expected `&Buffer<_>`, a slice of one, or a `DevicePtr<_>`"
)]
pub trait ConstVoidPointer {
    #[doc(hidden)]
    fn arg(&self) -> Arg<'_>;
}

/// What a kernel takes for a `void*`: a [`MutPointer`] to any type.
///
/// ```
/// fn writes(_scratch: impl hipspv::MutVoidPointer) {}
///
/// writes(&mut hipspv::Device::open()?.stream()?.zeros::<u8>(64)?);
/// # Ok::<(), hipspv::Error>(())
/// ```
#[diagnostic::on_unimplemented(
    message = "the kernel takes a device pointer that it may write through, and `{Self}` is not one",
    label = "expected `&mut Buffer<_>`, a mutable slice of one, or a `DevicePtr<_>`"
)]
pub trait MutVoidPointer: ConstVoidPointer {}

/// The null pointer, for a parameter of any pointer type.
///
/// ```
/// fn add_bias(_bias: impl hipspv::ConstPointer<f32>) {}
///
/// add_bias(hipspv::Null);
/// ```
#[derive(Clone, Copy, Debug)]
pub struct Null;

impl<'a> Arg<'a> {
    /// A pointer that the kernel only reads through.
    #[inline]
    pub fn input(pointer: &'a impl ConstVoidPointer) -> Self {
        pointer.arg()
    }

    /// A pointer that the kernel may write through.
    #[inline]
    pub fn output(pointer: &'a impl MutVoidPointer) -> Self {
        let mut arg = pointer.arg();
        if let Some((_, access)) = &mut arg.memory {
            *access = Access::Write;
        }
        arg
    }
}

#[inline]
fn lend<T>(slice: Slice<'_, T>) -> Arg<'_> {
    Arg::pointer(slice.as_ptr(), Some(slice.owner))
}

macro_rules! pointers {
    (@const $pointer:ty) => {};
    (@mut $pointer:ty) => {
        #[diagnostic::do_not_recommend]
        impl<T> MutVoidPointer for $pointer {}
        #[diagnostic::do_not_recommend]
        impl<T> MutPointer<T> for $pointer {}
    };
    ($($access:tt $pointer:ty, |$this:ident| $arg:expr;)*) => {$(
        impl<T> ConstVoidPointer for $pointer {
            #[inline]
            fn arg(&self) -> Arg<'_> {
                let $this = self;
                $arg
            }
        }
        #[diagnostic::do_not_recommend]
        impl<T> ConstPointer<T> for $pointer {}
        pointers!(@$access $pointer);
    )*};
}

pointers! {
    const &Buffer<T>, |buffer| lend(Slice::from(*buffer));
    mut &mut Buffer<T>, |buffer| lend(Slice::from(&**buffer));
    const Slice<'_, T>, |slice| lend(*slice);
    const &Slice<'_, T>, |slice| lend(**slice);
    mut SliceMut<'_, T>, |slice| lend(slice.0);
    const &SliceMut<'_, T>, |slice| lend(slice.0);
    mut &mut SliceMut<'_, T>, |slice| lend(slice.0);
    mut InPlace<'_, T>, |both| lend(both.0);
    mut DevicePtr<T>, |pointer| Arg::pointer(pointer.as_raw(), None);
    const *const T, |pointer| Arg::pointer(*pointer, None);
    mut *mut T, |pointer| Arg::pointer(*pointer, None);
}

impl ConstVoidPointer for Null {
    fn arg(&self) -> Arg<'_> {
        Arg::pointer(ptr::null::<u8>(), None)
    }
}

impl<P: ConstVoidPointer> ConstVoidPointer for Option<P> {
    fn arg(&self) -> Arg<'_> {
        self.as_ref().map_or(Null.arg(), P::arg)
    }
}

impl MutVoidPointer for Null {}
impl<T> ConstPointer<T> for Null {}
impl<T> MutPointer<T> for Null {}
impl<P: MutVoidPointer> MutVoidPointer for Option<P> {}
impl<T, P: ConstPointer<T>> ConstPointer<T> for Option<P> {}
impl<T, P: MutPointer<T>> MutPointer<T> for Option<P> {}
