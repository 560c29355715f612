//! Host code on the OpenCL backend: the HIP calls that ordinary programs make.

mod copies;
mod devices;
mod events;
mod launches;
mod memory;
mod registered;
mod streams;

use std::cell::Cell;
use std::sync::LazyLock;

use super::status::Code;
use super::streams::{is_default, null_stream};
use super::{Address, exports};
use crate::backend::opencl::OpenClDriver;
use crate::backend::{self, RawStream};
use crate::{Backend, Device, Stream};

/// Host code's devices. The first is the one that Rust gets from [`Device::open`].
static DEVICES: LazyLock<Vec<Device>> = LazyLock::new(|| {
    let first = super::default_device().ok();
    let all = backend::runtimes(Backend::OpenCl)
        .iter()
        .flat_map(|runtime| &runtime.devices);
    first
        .into_iter()
        .chain(all.filter(|&device| Some(device) != first))
        .copied()
        .collect()
});

thread_local! {
    static CURRENT: Cell<usize> = const { Cell::new(0) };
}

pub(super) fn find(name: &str) -> Option<Address> {
    // With -fgpu-default-stream=per-thread, ROCm's headers add this to names.
    let name = name.strip_suffix("_spt").unwrap_or(name);
    let tables = [
        copies::find,
        devices::find,
        events::find,
        launches::find,
        memory::find,
        registered::find,
        streams::find,
        hints::find,
    ];
    tables.iter().find_map(|find| find(name))
}

#[inline]
fn current_device() -> Device {
    DEVICES[CURRENT.get()]
}

fn device_at(ordinal: i32) -> Result<Device, Code> {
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
unsafe fn stream(raw: RawStream) -> Result<Stream, Code> {
    if is_default(raw) {
        return Ok(null_stream(current_device()));
    }
    let owned = |&device: &Device| Some((device, OpenClDriver::of(device).order_of(raw)?));
    let (device, order) = DEVICES.iter().find_map(owned).ok_or(Code::INVALID_HANDLE)?;
    // SAFETY: it is a stream of this device, and the caller promises that it stays one.
    Ok(unsafe { Stream::of_host_code(device, raw, order) })
}

/// The calls that only tune speed, which a runtime is free to ignore.
mod hints {
    use super::{Code, exports};

    exports!(
        hipInit = hipSetDeviceFlags
            | hipDeviceSetCacheConfig
            | hipDeviceSetSharedMemConfig
            | hipFuncSetAttribute
            | hipFuncSetCacheConfig
            | hipFuncSetSharedMemConfig
            | hipMemAdvise
            | hipMemPrefetchAsync
            | hipProfilerStart
            | hipProfilerStop
    );

    /// Stands for a function with any parameters: in C, it is the caller that clears them away.
    extern "C" fn hipInit() -> Code {
        Code::SUCCESS
    }
}
