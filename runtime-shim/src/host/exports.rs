//! Tables of the functions that host code can ask for by name.

use std::ffi::c_void;

/// The address of a C function.
pub(super) type Address = *const c_void;

/// One of our functions, as host code gets it.
#[derive(Clone, Copy)]
pub(super) struct Export {
    pub(super) address: Address,
    #[cfg(test)]
    pub(super) parameters: &'static [super::signature::Layout],
}

/// Defines `find`, which gives each of these functions for its own name and any others listed.
///
/// Each has a `_` for each of its parameters. A test checks those against the header's declaration
/// of every name. A function may leave out the last parameters, since in C the caller clears them
/// away.
macro_rules! exports {
    ($($function:ident($($parameter:ty),*) $(= $($alias:ident)|+)?),* $(,)?) => {
        pub(in crate::host) fn find(name: &str) -> Option<$crate::host::exports::Export> {
            match name {
                $(stringify!($function) $($(| stringify!($alias))+)? => {
                    let function: unsafe extern "C" fn($($parameter),*) -> _ = $function;
                    Some($crate::host::exports::Export {
                        address: function as _,
                        #[cfg(test)]
                        parameters: $crate::host::signature::parameters_of(function),
                    })
                })*
                _ => None,
            }
        }
    };
}
pub(super) use exports;
