//! Host code's devices, each thread's current one, and the streams that handles stand for.

use std::cell::Cell;
use std::sync::LazyLock;

use crate::api::{Device, Stream, devices_of};
use crate::driver::{Emulation, RawStream};
use crate::host::choice::default_device;
use crate::host::status::Code;
use crate::host::streams::{is_default, null_stream};

/// Host code's devices. The first is the one that Rust gets from [`Device::open`].
pub(super) static DEVICES: LazyLock<Vec<Device>> = LazyLock::new(|| {
    let first = default_device().expect("these calls are given out only once there is a device");
    let others = devices_of(first.properties().backend).filter(|&device| device != first);
    [first].into_iter().chain(others).collect()
});

thread_local! {
    pub(super) static CURRENT: Cell<usize> = const { Cell::new(0) };
}

#[inline]
pub(super) fn current_device() -> Device {
    DEVICES[CURRENT.get()]
}

/// The driver's side of the emulation, for one of [`DEVICES`].
#[inline]
pub(super) fn emulation(device: Device) -> &'static dyn Emulation {
    device
        .emulation()
        .expect("all the devices of a backend answer alike")
}

pub(super) fn device_at(ordinal: i32) -> Result<Device, Code> {
    let device = usize::try_from(ordinal)
        .ok()
        .and_then(|index| DEVICES.get(index));
    device.copied().ok_or(Code::INVALID_DEVICE)
}

/// The stream with this handle, unless it has been destroyed.
///
/// # Safety
///
/// No other thread may destroy it while the result lives.
#[inline]
pub(super) unsafe fn stream(raw: RawStream) -> Result<Stream, Code> {
    if is_default(raw) {
        return Ok(null_stream(current_device()));
    }
    let owned = |&device: &Device| Some((device, emulation(device).order_of(raw)?));
    let (device, order) = DEVICES.iter().find_map(owned).ok_or(Code::INVALID_HANDLE)?;
    // SAFETY: it is a stream of this device, and the caller promises that it stays one.
    Ok(unsafe { Stream::of_host_code(device, raw, order) })
}
