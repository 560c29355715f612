//! Tables of the functions that host code can ask for by name.

use std::ffi::c_void;

/// The address of a C function.
pub(super) type Address = *const c_void;

/// Defines `find`, which gives each of these functions for its own name and any others listed.
macro_rules! exports {
    ($($function:ident $(= $($alias:ident)|+)?),* $(,)?) => {
        pub(in crate::host) fn find(name: &str) -> Option<$crate::host::exports::Address> {
            match name {
                $(stringify!($function) $($(| stringify!($alias))+)? => Some($function as _),)*
                _ => None,
            }
        }
    };
}
pub(super) use exports;
