//! Host code on the OpenCL backend: the HIP calls that ordinary programs make.

mod copies;
mod devices;
mod events;
mod launches;
mod memory;
mod streams;

use std::cell::Cell;
use std::ptr;
use std::sync::LazyLock;

use super::status::Code;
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

const NULL_STREAM: RawStream = RawStream(ptr::null_mut());

/// `hipStreamLegacy` and `hipStreamPerThread` are the handles up to this. The null stream serves
/// for both, as it only adds order.
const LAST_SPECIAL_STREAM: usize = 2;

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

/// The device of a stream that has been created and not destroyed.
fn owner_of(raw: RawStream) -> Result<Device, Code> {
    let owns = |&device: &Device| OpenClDriver::of(device).order_of(raw).is_some();
    DEVICES
        .iter()
        .copied()
        .find(owns)
        .ok_or(Code::INVALID_HANDLE)
}

/// # Safety
///
/// `raw` must be a stream, and stay one while the result lives.
#[inline]
unsafe fn stream(raw: RawStream) -> Result<Stream, Code> {
    if raw.0.addr() <= LAST_SPECIAL_STREAM {
        return Ok(null_stream(current_device()));
    }
    let device = if let [only] = DEVICES[..] {
        only
    } else {
        owner_of(raw)?
    };
    // SAFETY: promised by the caller.
    Ok(unsafe { Stream::of_host_code(device, raw) })
}

#[inline]
fn null_stream(device: Device) -> Stream {
    // SAFETY: the null stream is always valid.
    unsafe { Stream::of_host_code(device, NULL_STREAM) }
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
            | hipHostRegister
            | hipHostUnregister
            | hipProfilerStart
            | hipProfilerStop
    );

    /// Stands for a function with any parameters: in C, it is the caller that clears them away.
    extern "C" fn hipInit() -> Code {
        Code::SUCCESS
    }
}
