//! Host code on ROCm or chipStar. It gets the runtime's own functions, but for those that must also
//! hand modules over, report a kernel's fault or note what `hipDeviceReset` is to undo.

mod cooperative;
mod memory;
mod streams;

use std::ffi::{CStr, c_void};
use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, Ordering};

use super::status::{self, Code, run};
use super::streams::{STREAMS, is_default, null_stream};
use super::{Address, describe, exports, kernels, registry, reset};
use crate::abi::Module;
use crate::backend::hip::api::Key;
use crate::backend::hip::device_prop::Abi;
use crate::backend::hip::{Hip, HipDriver};
use crate::backend::{self, NullStreamOrder, RawStream};
use crate::fault::Scope;
use crate::{Device, DeviceKind, Dim3, Launch, Result, Stream, fork};

exports!(
    hipLaunchKernel,
    hipDeviceSynchronize,
    hipDeviceReset,
    hipGetLastError,
    hipPeekAtLastError,
);

/// Defines and exports functions, each from a body that is given the call to the runtime's own.
macro_rules! wrappers {
    ($($name:ident($($parameter:ident: $type:ty),*) |$theirs:ident| $body:expr;)*) => {
        $crate::host::exports!($($name),*);
        $(
            unsafe extern "C" fn $name($($parameter: $type),*) -> Code {
                type Function = unsafe extern "C" fn($($type),*) -> Code;
                static THEIRS: ::std::sync::OnceLock<Option<Function>> = ::std::sync::OnceLock::new();
                let name = const { $crate::backend::c_name(concat!(stringify!($name), "\0")) };
                // SAFETY: the function is looked up by its own name, and it and the body get the
                // arguments that the caller vouches for.
                $crate::host::status::run(|| unsafe {
                    let find = || $crate::host::passthrough::runtime()?.function(name);
                    let function = THEIRS.get_or_init(find).ok_or(Code::NOT_SUPPORTED)?;
                    let $theirs = || function($($parameter),*).into_result();
                    $body
                })
            }
        )*
    };
}
use wrappers;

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
    if text.starts_with("hipStreamBeginCapture") {
        CAPTURES.store(true, Ordering::SeqCst);
        // To wait for a stream would spoil its capture.
        (vendor().devices.iter()).for_each(|device| device.faults().stop_taking_turns());
    }
    let theirs = Some(hip.symbol(name)).filter(|address| !address.is_null());
    let wrapper = theirs.and(memory::find(text).or(streams::find(text)));
    find(text)
        .or(cooperative::supply(text, theirs.is_some()))
        .or(wrapper)
        .or(theirs)
        .or_else(|| other_layout::find(text))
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
        // Graphs launch kernels too, so these get their pools now. A failure is a launch's to report.
        for key in hip.kernels_with_frames(&host.module) {
            let _ = kernels::kernel(key).map(|kernel| kernel.limits(devices[0]));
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

/// A stream that host code names, as faults know it. One that Rust or a library has made counts as
/// an ordinary stream of the current device.
///
/// # Safety
///
/// `raw` must stay a stream while the result lives, or be one that the runtime refuses.
unsafe fn stream(raw: RawStream) -> Result<Stream, Code> {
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
fn is_on_cpu() -> bool {
    vendor().hip.kind == DeviceKind::Cpu
}

#[inline]
fn may_have_faults() -> bool {
    CAN_FAULT.load(Ordering::SeqCst)
}

unsafe extern "C" fn hipLaunchKernel(
    key: Key,
    grid: Dim3,
    block: Dim3,
    args: *const *const c_void,
    shared_memory: usize,
    raw: RawStream,
) -> Code {
    // SAFETY: it is the caller's own call, with its own stream.
    run(|| unsafe {
        catch_up();
        if is_on_cpu()
            && let Ok(kernel) = kernels::kernel(key)
        {
            // A twin has room for HIP's largest block, and chipStar would allow larger ones.
            let launch = Launch::new(grid, block).shared_memory(shared_memory);
            return Ok(kernel.launch_raw(&stream(raw)?, &launch, args)?);
        }
        let hip = vendor().hip;
        let shared_memory = hip.shared_memory_for(shared_memory);
        let launch = || {
            Code((hip.api.hipLaunchKernel)(
                key,
                grid,
                block,
                args,
                shared_memory,
                raw,
            ))
        };
        match may_have_faults().then(|| kernels::kernel(key)) {
            Some(Ok(kernel)) => kernel.watching(&stream(raw)?, launch)?.into_result(),
            _ => launch().into_result(),
        }
    })
}

/// Makes a call that waits, and then looks for faults in `scope`.
fn checked(
    device: Device,
    scope: Scope,
    wait: impl FnOnce() -> Result<(), Code>,
) -> Result<(), Code> {
    let mut theirs = Ok(());
    let ours = device.faults().after(device, scope, || {
        theirs = wait();
        Ok(())
    });
    theirs.and(ours.map_err(Code::from))
}

/// Likewise for a call that waits for a stream, though it may return before all its work is done.
///
/// # Safety
///
/// As for [`stream`].
unsafe fn after_waiting(
    raw: RawStream,
    wait: impl FnOnce() -> Result<(), Code>,
) -> Result<(), Code> {
    // SAFETY: promised by the caller.
    let stream = unsafe { stream(raw)? };
    let point = stream.device.faults().point(stream.source());
    checked(stream.device, Scope::Before(point), wait)
}

extern "C" fn hipDeviceSynchronize() -> Code {
    // SAFETY: it takes no argument.
    let wait = || Code(unsafe { (vendor().hip.api.hipDeviceSynchronize)() }).into_result();
    run(|| checked(current_device()?, Scope::HostCode, wait))
}

extern "C" fn hipDeviceReset() -> Code {
    run(|| {
        let device = current_device()?;
        reset::reset(device, |module| module.image(device).is_ok())?;
        streams::destroy_events(device);
        memory::unregister_all(device)?;
        hipGetLastError();
        Ok(())
    })
}

extern "C" fn hipGetLastError() -> Code {
    first_error(vendor().take_error, status::hipGetLastError())
}

extern "C" fn hipPeekAtLastError() -> Code {
    first_error(vendor().peek_at_error, status::hipPeekAtLastError())
}

fn first_error(theirs: Option<extern "C" fn() -> Code>, ours: Code) -> Code {
    theirs
        .filter(|_| fork::check().is_ok())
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
