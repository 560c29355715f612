//! Host code on ROCm or chipStar. It gets the runtime's own functions, but for the few that must
//! also hand modules over, report a kernel's fault or keep clear of a runtime's own.

use std::ffi::{CStr, c_void};
use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, Ordering};

use super::status::{self, Code, run};
use super::{Address, describe, exports, kernels, registry};
use crate::abi::Module;
use crate::backend::hip::api::Key;
use crate::backend::hip::device_prop::Abi;
use crate::backend::hip::{Hip, HipDriver};
use crate::backend::{self, RawEvent, RawStream};
use crate::lanes::LaneSet;
use crate::{Device, Dim3, Result};

exports!(
    hipLaunchKernel,
    // A reset would destroy Rust's streams and buffers, and the stream that reads fault records.
    hipDeviceSynchronize = hipDeviceReset,
    hipStreamSynchronize,
    hipStreamWaitEvent,
    hipEventSynchronize,
    hipMemcpy,
    hipGetLastError,
    hipPeekAtLastError,
);

static VENDOR: OnceLock<Vendor> = OnceLock::new();

/// Whether host code has registered anything since modules were last handed over.
static IS_BEHIND: AtomicBool = AtomicBool::new(true);

/// Whether any of host code's modules has a fault record.
static CAN_FAULT: AtomicBool = AtomicBool::new(false);

/// Whether host code has asked for the function that begins a graph's capture.
static CAPTURES: AtomicBool = AtomicBool::new(false);

struct Vendor {
    hip: &'static Hip,
    devices: &'static [Device],
    copy: Option<unsafe extern "C" fn(*mut u8, *const u8, usize, i32) -> Code>,
    take_error: Option<extern "C" fn() -> Code>,
    peek_at_error: Option<extern "C" fn() -> Code>,
}

/// Makes the runtime of `device` host code's, if it is a HIP runtime.
pub(super) fn start(device: Device) -> Result<Device> {
    if let Some(driver) = HipDriver::of(device) {
        let hip = driver.hip;
        if device.ordinal() != 0 {
            driver.make_current()?;
        }
        let devices = &backend::runtimes(device.properties().backend)[0].devices;
        // SAFETY: each function is looked up by its own name.
        VENDOR.get_or_init(|| unsafe {
            Vendor {
                hip,
                devices,
                copy: hip.function(c"hipMemcpy"),
                take_error: hip.function(c"hipGetLastError"),
                peek_at_error: hip.function(c"hipPeekAtLastError"),
            }
        });
    }
    Ok(device)
}

pub(super) fn runtime() -> Option<&'static Hip> {
    VENDOR.get().map(|vendor| vendor.hip)
}

/// Host code has added a symbol to `module`. Its next call may go straight to the runtime.
pub(super) fn note_registration(module: &Module) {
    if let Some(hip) = runtime() {
        hip.forward(module);
        IS_BEHIND.store(true, Ordering::SeqCst);
    }
}

pub(super) fn resolve(hip: &Hip, name: &CStr) -> Option<Address> {
    catch_up();
    let text = name.to_str().ok()?;
    CAPTURES.fetch_or(text.starts_with("hipStreamBeginCapture"), Ordering::SeqCst);
    let theirs = Some(hip.symbol(name)).filter(|address| !address.is_null());
    find(text).or(theirs).or_else(|| other_layout::find(text))
}

#[inline]
fn vendor() -> &'static Vendor {
    VENDOR
        .get()
        .expect("these functions are given out only once it is set")
}

#[inline]
fn catch_up() {
    if IS_BEHIND.load(Ordering::SeqCst) {
        hand_over();
    }
}

/// Threads that race here each do all of it, so that none goes on before it is done.
#[cold]
fn hand_over() {
    let Vendor { hip, devices, .. } = vendor();
    for host in registry::modules() {
        hip.hand_over(&host.module);
        if devices
            .iter()
            .any(|&device| hip.can_fault(device, &host.module))
        {
            CAN_FAULT.store(true, Ordering::SeqCst);
        }
    }
    IS_BEHIND.store(false, Ordering::SeqCst);
}

fn current_device() -> Result<Device, Code> {
    device_at(vendor().hip.current_ordinal()?)
}

fn device_at(ordinal: i32) -> Result<Device, Code> {
    let device = usize::try_from(ordinal)
        .ok()
        .and_then(|index| vendor().devices.get(index));
    device.copied().ok_or(Code::INVALID_DEVICE)
}

unsafe extern "C" fn hipLaunchKernel(
    key: Key,
    grid: Dim3,
    block: Dim3,
    args: *const *const c_void,
    shared_memory: usize,
    stream: RawStream,
) -> Code {
    catch_up();
    let hip = vendor().hip;
    let shared_memory = hip.shared_memory_for(shared_memory);
    // SAFETY: it is the caller's own call.
    let code =
        Code(unsafe { (hip.api.hipLaunchKernel)(key, grid, block, args, shared_memory, stream) });
    if code != Code::SUCCESS || !CAN_FAULT.load(Ordering::SeqCst) {
        return code;
    }
    run(
        || match kernels::find(key).and_then(|entry| entry.kernel()) {
            Some(kernel) => Ok(kernel.note_launch(current_device()?, LaneSet::HOST)?),
            None => Ok(()),
        },
    )
}

/// Makes a call that waits, and then looks for faults in the kernels of `lanes`.
fn checked(lanes: LaneSet, drained: LaneSet, wait: impl FnOnce() -> Code) -> Code {
    let mut code = Code::SUCCESS;
    let ours = run(|| {
        let device = current_device()?;
        let wait = || {
            code = wait();
            Ok(())
        };
        Ok(device.faults().after(device, lanes, drained, wait)?)
    });
    if code == Code::SUCCESS { ours } else { code }
}

extern "C" fn hipDeviceSynchronize() -> Code {
    // SAFETY: it takes no argument.
    let wait = || Code(unsafe { (vendor().hip.api.hipDeviceSynchronize)() });
    checked(LaneSet::HOST, LaneSet::HOST, wait)
}

unsafe extern "C" fn hipStreamSynchronize(stream: RawStream) -> Code {
    // SAFETY: it is the caller's own call.
    let wait = || Code(unsafe { (vendor().hip.api.hipStreamSynchronize)(stream) });
    checked(LaneSet::HOST, LaneSet::NONE, wait)
}

unsafe extern "C" fn hipStreamWaitEvent(stream: RawStream, event: RawEvent, flags: u32) -> Code {
    let hip = vendor().hip;
    // SAFETY: it is the caller's own call, or one that orders no less.
    Code(unsafe {
        if hip.can_queue_waits() || CAPTURES.load(Ordering::SeqCst) {
            (hip.api.hipStreamWaitEvent)(stream, event, flags)
        } else {
            (hip.api.hipEventSynchronize)(event)
        }
    })
}

unsafe extern "C" fn hipEventSynchronize(event: RawEvent) -> Code {
    // SAFETY: it is the caller's own call.
    let wait = || Code(unsafe { (vendor().hip.api.hipEventSynchronize)(event) });
    checked(LaneSet::HOST, LaneSet::NONE, wait)
}

unsafe extern "C" fn hipMemcpy(to: *mut u8, from: *const u8, bytes: usize, kind: i32) -> Code {
    let Some(copy) = vendor().copy else {
        return status::not_supported();
    };
    // SAFETY: it is the caller's own call.
    let wait = || unsafe { copy(to, from, bytes, kind) };
    checked(LaneSet::HOST, LaneSet::NONE, wait)
}

extern "C" fn hipGetLastError() -> Code {
    first_error(vendor().take_error, status::hipGetLastError())
}

extern "C" fn hipPeekAtLastError() -> Code {
    first_error(vendor().peek_at_error, status::hipPeekAtLastError())
}

fn first_error(theirs: Option<extern "C" fn() -> Code>, ours: Code) -> Code {
    theirs
        .map(|ask| ask())
        .filter(|&code| code != Code::SUCCESS)
        .unwrap_or(ours)
}

/// For host code whose headers are of another major version than the runtime.
mod other_layout {
    use super::*;

    exports!(hipGetDevicePropertiesR0600, hipGetDeviceProperties);

    unsafe extern "C" fn hipGetDevicePropertiesR0600(out: *mut u8, ordinal: i32) -> Code {
        // SAFETY: the caller has room for the layout that goes with this name.
        run(|| unsafe { describe(out, device_at(ordinal)?, true, Abi::Hip6) })
    }

    unsafe extern "C" fn hipGetDeviceProperties(out: *mut u8, ordinal: i32) -> Code {
        // SAFETY: the caller has room for the layout that goes with this name.
        run(|| unsafe { describe(out, device_at(ordinal)?, true, Abi::Hip5) })
    }
}
