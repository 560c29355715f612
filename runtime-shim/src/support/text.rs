//! Names as C takes them.

use std::ffi::{CStr, CString};

/// A name from a SPIR-V module, as runtimes take it.
pub(crate) fn c_string(name: &str) -> CString {
    CString::new(name).expect("names end before a zero")
}

/// Converts an identifier to which a macro has appended a NUL.
pub(crate) const fn c_name(with_zero: &str) -> &CStr {
    match CStr::from_bytes_with_nul(with_zero.as_bytes()) {
        Ok(name) => name,
        Err(_) => panic!("an identifier has no zero in it"),
    }
}
