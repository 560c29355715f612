//! Functions of ours that call the runtime's function of the same name.

use std::ffi::CStr;
use std::ptr;
use std::sync::OnceLock;

use super::vendor::vendor;
use crate::host::status::Code;
use crate::support::c_name;

/// One of the runtime's functions, which is looked up on its first call.
pub(super) struct Theirs {
    name: &'static CStr,
    address: OnceLock<usize>,
}

impl Theirs {
    pub(super) const fn new(name_with_zero: &'static str) -> Self {
        Self {
            name: c_name(name_with_zero),
            address: OnceLock::new(),
        }
    }

    #[inline]
    pub(super) fn address(&self) -> Result<*const (), Code> {
        let find = || vendor().hip.symbol(self.name).expose_provenance();
        match *self.address.get_or_init(find) {
            0 => Err(Code::NOT_SUPPORTED),
            address => Ok(ptr::with_exposed_provenance(address)),
        }
    }
}

/// Defines and exports functions, each from a body that is given the call to the runtime's own.
macro_rules! wrappers {
    ($($name:ident($($parameter:ident: $type:ty),*) |$theirs:ident| $body:expr;)*) => {
        $crate::host::exports::exports!($($name($($type),*)),*);
        $(
            unsafe extern "C" fn $name($($parameter: $type),*) -> Code {
                use $crate::host::passthrough::wrappers::Theirs;

                type Function = unsafe extern "C" fn($($type),*) -> Code;
                static THEIRS: Theirs = Theirs::new(concat!(stringify!($name), "\0"));
                // SAFETY: the function is looked up by its own name, and it and the body get the
                // arguments that the caller vouches for.
                $crate::host::status::run(|| unsafe {
                    let function = ::std::mem::transmute::<*const (), Function>(THEIRS.address()?);
                    let $theirs = || function($($parameter),*).into_result();
                    $body
                })
            }
        )*
    };
}
pub(super) use wrappers;
