//! One argument of a launch.

use std::ffi::c_void;
use std::marker::PhantomData;
use std::mem::MaybeUninit;
use std::ptr;

use super::usage::{Access, Owner};
use crate::api::error::Result;
use crate::api::stream::Stream;

/// The bytes of an argument, and the memory that it lends to the kernel.
pub struct Arg<'a> {
    bytes: Bytes,
    pub(super) memory: Option<(Owner<'a>, Access)>,
    value: PhantomData<&'a ()>,
}

enum Bytes {
    /// A pointer or a small value, in a whole word: chipStar reads four bytes even for a `bool`.
    Inline(MaybeUninit<u64>),
    Borrowed(*const c_void),
}

impl<'a> Arg<'a> {
    /// An argument that is passed by value.
    #[inline]
    pub fn value<T: Copy>(value: &'a T) -> Self {
        let bytes = if size_of::<T>() < size_of::<u32>() {
            let mut word = MaybeUninit::<u64>::zeroed();
            // SAFETY: `T` is smaller than the word.
            unsafe { word.as_mut_ptr().cast::<T>().write_unaligned(*value) };
            Bytes::Inline(word)
        } else {
            Bytes::Borrowed(ptr::from_ref(value).cast())
        };
        Self {
            bytes,
            memory: None,
            value: PhantomData,
        }
    }

    #[inline]
    pub(crate) fn pointer<T>(address: *const T, owner: Option<Owner<'a>>) -> Self {
        Self {
            bytes: Bytes::Inline(MaybeUninit::new(address.expose_provenance() as u64)),
            memory: owner.map(|owner| (owner, Access::Read)),
            value: PhantomData,
        }
    }

    /// Orders `stream` after other work on the memory, and gives the address of the bytes.
    #[inline]
    pub(crate) fn claim(&self, stream: &Stream, kernel: &'static str) -> Result<*const c_void> {
        if let Some((owner, access)) = &self.memory {
            owner.claim(stream, *access, kernel)?;
        }
        Ok(match &self.bytes {
            Bytes::Inline(word) => word.as_ptr().cast(),
            Bytes::Borrowed(value) => *value,
        })
    }
}
