//! The HIP API as C++ host code sees it.
//!
//! Host code imports no HIP function. It asks [`hipspv_resolve_v1`] for each one, the first time
//! that it calls it.

#![allow(non_snake_case, reason = "these are HIP's names")]

#[cfg(feature = "opencl")]
mod emulated;
mod kernels;
mod occupancy;
mod passthrough;
pub(crate) mod registry;
mod reset;
mod status;
mod streams;

use std::ffi::{CStr, c_char, c_void};
use std::mem::MaybeUninit;
use std::sync::OnceLock;

use self::status::Code;
use crate::backend::hip::HipDriver;
use crate::backend::hip::device_prop::{Abi, DeviceProp};
use crate::{Device, Result, fork};

/// The address of a C function.
type Address = *const c_void;

/// Where a call stores a result. It may be null.
type Out<'a, T> = Option<&'a mut MaybeUninit<T>>;

/// Defines `find`, which gives each of these functions for its own name and any others listed.
macro_rules! exports {
    ($($function:ident $(= $($alias:ident)|+)?),* $(,)?) => {
        pub(in crate::host) fn find(name: &str) -> Option<$crate::host::Address> {
            match name {
                $(stringify!($function) $($(| stringify!($alias))+)? => Some($function as _),)*
                _ => None,
            }
        }
    };
}
use exports;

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
    if let Some(function) = registry::find(text) {
        return function;
    }
    let Some(&device) = fork::check().ok().and_then(|()| default_device().ok()) else {
        return status::find(text)
            .or(status::without_device::find(text))
            .unwrap_or(status::no_device as _);
    };
    let found = match HipDriver::of(device) {
        Some(driver) => passthrough::resolve(driver.hip, name),
        #[cfg(feature = "opencl")]
        None => emulated::find(text),
        #[cfg(not(feature = "opencl"))]
        None => None,
    };
    found
        .or(status::find(text))
        .unwrap_or(status::not_supported as _)
}

/// The device that Rust would get too. Its backend is host code's for good.
fn default_device() -> Result<&'static Device, &'static crate::Error> {
    static DEVICE: OnceLock<Result<Device>> = OnceLock::new();
    DEVICE
        .get_or_init(|| Device::open().and_then(passthrough::start))
        .as_ref()
}

fn put<T>(out: Out<'_, T>, value: T) -> Result<(), Code> {
    out.ok_or(Code::INVALID_VALUE)?.write(value);
    Ok(())
}

/// Fills in the `hipDeviceProp_t` at `out`.
///
/// # Safety
///
/// `out` must be null, or have room for that layout.
unsafe fn describe(
    out: *mut u8,
    device: Device,
    can_share_memory: bool,
    abi: Abi,
) -> Result<(), Code> {
    if out.is_null() {
        return Err(Code::INVALID_VALUE);
    }
    let prop = DeviceProp::describing(device.properties(), can_share_memory, abi);
    // SAFETY: promised by the caller.
    unsafe { out.copy_from(prop.as_bytes().as_ptr(), prop.as_bytes().len()) };
    Ok(())
}
