//! Storing the results of a call where host code wants them.

use std::mem::MaybeUninit;

use super::status::Code;
use crate::api::Device;
use crate::driver::Sharing;
use crate::driver::hip_abi::{Abi, DeviceProp};

/// Where a call stores a result. It may be null.
pub(super) type Out<'a, T> = Option<&'a mut MaybeUninit<T>>;

pub(super) fn put<T>(out: Out<'_, T>, value: T) -> Result<(), Code> {
    out.ok_or(Code::INVALID_VALUE)?.write(value);
    Ok(())
}

/// Fills in the `hipDeviceProp_t` at `out`.
///
/// # Safety
///
/// `out` must be null, or have room for that layout.
pub(super) unsafe fn describe(
    out: *mut u8,
    device: Device,
    sharing: Sharing,
    abi: Abi,
) -> Result<(), Code> {
    if out.is_null() {
        return Err(Code::INVALID_VALUE);
    }
    let prop = DeviceProp::describing(device.properties(), sharing, abi);
    // SAFETY: promised by the caller.
    unsafe { out.copy_from(prop.as_bytes().as_ptr(), prop.as_bytes().len()) };
    Ok(())
}
