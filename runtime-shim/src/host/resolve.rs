//! The one symbol that host code imports.

use std::ffi::{CStr, c_char};

use super::choice::default_device;
use super::exports::Address;
use super::{configuration, errors, registry};
use crate::driver::refuse_after_fork;

/// Gives the function that stands for the HIP function `name`: ours, the runtime's, or one that
/// only returns an error. The answer is never null, and never changes.
///
/// # Safety
///
/// `name` must be a C string.
#[unsafe(no_mangle)]
unsafe extern "C" fn hipspv_resolve_v1(name: *const c_char) -> Address {
    // SAFETY: promised by the caller.
    let name = unsafe { CStr::from_ptr(name) };
    let text = &*name.to_string_lossy();
    if let Some(function) = registry::find(text).or(configuration::find(text)) {
        return function.address;
    }
    let Some(device) = refuse_after_fork()
        .ok()
        .and_then(|()| default_device().ok())
    else {
        return errors::find(text)
            .or(errors::without_device::find(text))
            .map_or(errors::no_device as _, |export| export.address);
    };
    let found = match device.emulation() {
        #[cfg(feature = "opencl")]
        Some(_) => super::emulated::resolve(text).map(|export| export.address),
        #[cfg(any(feature = "hip", not(feature = "minimal")))]
        None => super::passthrough::resolve(name),
        #[allow(
            unreachable_patterns,
            reason = "it stands for the backends that are left out"
        )]
        _ => None,
    };
    found
        .or(errors::find(text).map(|export| export.address))
        .unwrap_or(errors::not_supported as _)
}
