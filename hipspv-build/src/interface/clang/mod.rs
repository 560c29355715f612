//! A safe view of the parts of libclang that reading needs.

mod cursor;
mod library;
pub(super) mod sys;
mod ty;
mod unit;

use std::ffi::{CStr, c_int, c_longlong, c_uint};

use super::Error;
pub(super) use cursor::{Cursor, Evaluation};
pub(crate) use library::Libclang;
use library::call;
use sys::CXString;
pub(super) use ty::Ty;
pub(super) use unit::File;

/// Conversion from what a libclang function returns.
trait FromRaw<Raw> {
    fn from_raw(raw: Raw) -> Self;
}

impl FromRaw<CXString> for String {
    fn from_raw(raw: CXString) -> Self {
        // SAFETY: `raw` is fresh from libclang. Its text is null or NUL-terminated, and is copied
        // before it is freed.
        unsafe {
            let pointer = call!(clang_getCString(raw));
            let text = (!pointer.is_null()).then(|| CStr::from_ptr(pointer).to_string_lossy());
            let text = text.unwrap_or_default().into_owned();
            call!(clang_disposeString(raw));
            text
        }
    }
}

impl FromRaw<c_uint> for bool {
    fn from_raw(raw: c_uint) -> Self {
        raw != 0
    }
}

/// Sizes and offsets, which are negative where there is none.
impl FromRaw<c_longlong> for Option<u64> {
    fn from_raw(raw: c_longlong) -> Self {
        raw.try_into().ok()
    }
}

impl FromRaw<c_int> for Option<u64> {
    fn from_raw(raw: c_int) -> Self {
        raw.try_into().ok()
    }
}

impl<T> FromRaw<T> for T {
    fn from_raw(raw: T) -> Self {
        raw
    }
}

/// Defines methods that pass `self.raw` and their arguments to a libclang function.
macro_rules! accessors {
    ($($(#[$doc:meta])* $name:ident($($argument:ident: $ty:ty),*) -> $result:ty = $function:ident;)*) => {$(
        $(#[$doc])*
        pub(crate) fn $name(self, $($argument: $ty),*) -> $result {
            // SAFETY: the lifetime keeps the translation unit alive, and these functions accept
            // any kind of cursor, type or file from it.
            FromRaw::from_raw(unsafe { call!($function(self.raw, $($argument),*)) })
        }
    )*};
}
use accessors;
