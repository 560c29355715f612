//! The layout of an exported function's parameters, as Rust's types give it.

use std::mem::MaybeUninit;

use super::status::Code;
use crate::driver::{DevicePtr, Dim3, RawEvent, RawStream};
use crate::registration::{HostSymbols, Key};

#[derive(Clone, Copy)]
pub(super) struct Layout {
    pub(super) size: usize,
    /// The size of what the function may store through it, where its type tells.
    pub(super) stored: Option<usize>,
}

pub(super) trait Parameter {
    const STORED: Option<usize> = None;
}

pub(super) trait Signature {
    const PARAMETERS: &[Layout];
}

pub(super) fn parameters_of<F: Signature>(_: F) -> &'static [Layout] {
    F::PARAMETERS
}

impl<T> Parameter for Option<&mut MaybeUninit<T>> {
    const STORED: Option<usize> = Some(size_of::<T>());
}

/// A pointer to bytes stands for `void *`.
impl<T> Parameter for *mut T {
    const STORED: Option<usize> = if size_of::<T>() > 1 {
        Some(size_of::<T>())
    } else {
        None
    };
}

impl<T> Parameter for *const T {}
impl<A> Parameter for Option<unsafe extern "C" fn(A)> {}
impl<A, B, C> Parameter for Option<unsafe extern "C" fn(A, B, C)> {}

macro_rules! by_value {
    ($($type:ty),*) => { $(impl Parameter for $type {})* };
}

by_value!(
    u8,
    u16,
    u32,
    i32,
    usize,
    Code,
    Dim3,
    Key,
    RawEvent,
    RawStream,
    DevicePtr<u8>,
    &HostSymbols
);

/// Implements [`Signature`] for functions of this many parameters, and of any fewer.
macro_rules! signatures {
    (@ $($each:ident)*) => {
        impl<R, $($each: Parameter),*> Signature for unsafe extern "C" fn($($each),*) -> R {
            const PARAMETERS: &[Layout] =
                &[$(Layout { size: size_of::<$each>(), stored: $each::STORED }),*];
        }
    };
    () => { signatures!(@); };
    ($first:ident $($rest:ident)*) => {
        signatures!(@ $first $($rest)*);
        signatures!($($rest)*);
    };
}

signatures!(A B C D E F G H);
