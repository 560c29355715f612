//! The runtime that host code uses, and the handing over of host code's modules to it.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, Ordering};

use crate::api::{Device, Result, Stream, devices_of};
use crate::backend::hip;
use crate::backend::hip::{Hip, HipDevice, Registrar};
use crate::driver::{DeviceKind, NullStreamOrder, RawStream};
use crate::host::kernels;
use crate::host::status::Code;
use crate::host::streams::{STREAMS, is_default, null_stream};
use crate::registration::{HostSymbols, Module};

static VENDOR: OnceLock<Vendor> = OnceLock::new();

/// Whether host code has registered anything since modules were last handed over.
static IS_BEHIND: AtomicBool = AtomicBool::new(true);

/// Whether any of host code's modules has a fault record.
static CAN_FAULT: AtomicBool = AtomicBool::new(false);

/// Whether host code has asked for the function that begins a graph's capture.
pub(super) static CAPTURES: AtomicBool = AtomicBool::new(false);

pub(super) struct Vendor {
    pub(super) hip: &'static Hip,
    registrar: &'static Registrar,
    /// The devices by ordinal, and the same as the backend knows them.
    pub(super) devices: Vec<Device>,
    drivers: &'static [HipDevice],
    pub(super) take_error: Option<extern "C" fn() -> Code>,
    pub(super) peek_at_error: Option<extern "C" fn() -> Code>,
}

/// Makes the runtime of `device` host code's, if it is a HIP runtime.
pub(crate) fn start(device: Device) -> Result<()> {
    let backend = device.properties().backend;
    let Some(drivers) = hip::devices_of(backend) else {
        return Ok(());
    };
    let driver = &drivers[device.ordinal()];
    if device.ordinal() != 0 {
        driver.make_current()?;
    }
    // SAFETY: each function is looked up by its own name.
    VENDOR.get_or_init(|| unsafe {
        Vendor {
            hip: driver.hip,
            registrar: driver.registrar,
            devices: devices_of(backend).collect(),
            drivers,
            take_error: driver.hip.function(c"hipGetLastError"),
            peek_at_error: driver.hip.function(c"hipPeekAtLastError"),
        }
    });
    Ok(())
}

/// Host code has added a symbol to `module`. Its next call may go straight to the runtime.
pub(crate) fn note_registration(module: &Module) {
    if let Some(vendor) = VENDOR.get() {
        vendor.registrar.forward(module);
        IS_BEHIND.store(true, Ordering::SeqCst);
    }
}

#[inline]
pub(super) fn vendor() -> &'static Vendor {
    VENDOR
        .get()
        .expect("these functions are given out only once it is set")
}

#[inline]
pub(super) fn catch_up() {
    if IS_BEHIND.load(Ordering::SeqCst) {
        hand_over();
    }
}

/// Threads that race here each do all of it, so that none goes on before it is done.
#[cold]
fn hand_over() {
    let vendor = vendor();
    for HostSymbols { module, .. } in HostSymbols::all() {
        vendor.registrar.hand_over(module);
        // Host code can now launch on any device without our knowing.
        vendor.devices.iter().for_each(|device| device.note_use());
        if vendor.drivers.iter().any(|it| hip::can_fault(it, module)) {
            CAN_FAULT.store(true, Ordering::SeqCst);
        }
        // Graphs launch kernels too, so these get their pools now. A launch reports any failure.
        for symbol in HostSymbols::of(module, 0) {
            if vendor.registrar.frame_size(module, symbol.name).is_some() {
                let _ = kernels::kernel(symbol.key).map(|kernel| kernel.limits(vendor.devices[0]));
            }
        }
    }
    IS_BEHIND.store(false, Ordering::SeqCst);
}

pub(super) fn current_device() -> Result<Device, Code> {
    device_at(vendor().hip.current_ordinal()?)
}

pub(super) fn device_at(ordinal: i32) -> Result<Device, Code> {
    let device = usize::try_from(ordinal)
        .ok()
        .and_then(|index| vendor().devices.get(index));
    device.copied().ok_or(Code::INVALID_DEVICE)
}

/// A stream that host code names, as faults know it. One that Rust or a library has made counts as
/// an ordinary stream of the current device.
///
/// # Safety
///
/// `raw` must stay a stream while the result lives, or be one that the runtime refuses.
pub(super) unsafe fn stream(raw: RawStream) -> Result<Stream, Code> {
    if is_default(raw) {
        return Ok(null_stream(current_device()?));
    }
    let (device, order) = match STREAMS.get(raw.0.addr()) {
        Some(known) => known,
        None => (current_device()?, NullStreamOrder::Ordered),
    };
    // SAFETY: promised by the caller.
    Ok(unsafe { Stream::of_host_code(device, raw, order) })
}

#[inline]
pub(super) fn is_on_cpu() -> bool {
    vendor().hip.kind == DeviceKind::Cpu
}

#[inline]
pub(super) fn may_have_faults() -> bool {
    CAN_FAULT.load(Ordering::SeqCst)
}
