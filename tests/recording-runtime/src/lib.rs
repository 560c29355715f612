//! A stand-in for ROCm 6.4's runtime on an AMD GPU, or for chipStar 1.3's. It has memory, runs no
//! kernel, and writes down the calls that it gets.
//!
//! Copy it to `lib/libamdhip64.so` (on Windows `bin/amdhip64.dll`) in a folder that `ROCM_PATH`
//! names. It has another name here, since cargo puts its target folder on the library path.
//!
//! | variable | meaning |
//! | --- | --- |
//! | `RECORDING_LOG` | the file that gets a line for each call; without it nothing is written |
//! | `RECORDING_DEVICES` | the target ID of each GPU, with commas between; `gfx1100` by default |
//! | `RECORDING_ARGUMENTS` | argument sizes, by part of a kernel's name: `saxpy=4,4,8,8;fill=8` |
//! | `RECORDING_VERSION` | what `hipRuntimeGetVersion` gives |
//! | `RECORDING_COMPRESSED` | the targets in any compressed bundle, with commas between |
//! | `RECORDING_CHIPSTAR` | if set, it acts as chipStar; copy it to `lib/libCHIP.so` under `HIP_PATH` |
//! | `RECORDING_LEVEL_ZERO` | if set, Level Zero has a GPU |
//!
//! Handles are written as `module1`, `stream1`, `event1` and `memory1+16`. A launch is written as
//! `hipLaunchKernel NAME 4x1x1 256x1x1 shared=0 stream1 [00040000 memory1+0]`: each argument is its
//! bytes in hexadecimal, unless it points into device memory.

#![allow(non_snake_case, reason = "these are HIP's names")]
#![allow(
    unsafe_op_in_unsafe_fn,
    reason = "each function uses the pointers that HIP's callers vouch for"
)]

mod chipstar;
mod record;
mod rocm;

use std::cell::Cell;
use std::ffi::{CStr, c_char};
use std::slice;

use self::chipstar::IS_CHIPSTAR;
use self::record::{DEVICES, Dim3, argument_sizes, is_recording, record, state};

type Status = i32;
type Handle = usize;

const SUCCESS: Status = 0;
const OUT_OF_MEMORY: Status = 2;
const INVALID_DEVICE_FUNCTION: Status = 98;
const NO_DEVICE: Status = 100;
const NO_BINARY_FOR_GPU: Status = 209;

/// `hipDeviceAttributeWarpSize`.
const WARP_SIZE: i32 = 87;

thread_local! {
    static CURRENT_DEVICE: Cell<i32> = const { Cell::new(0) };
}

/// Exports functions that do their work, if any, and write down their name and these details.
macro_rules! recorded {
    ($($name:ident($($parameter:ident: $type:ty),*) $work:block => ($($details:tt)*);)*) => {$(
        #[unsafe(no_mangle)]
        unsafe extern "C" fn $name($($parameter: $type),*) -> Status {
            $work
            record(stringify!($name), format_args!($($details)*));
            SUCCESS
        }
    )*};
}

recorded! {
    __hipUnregisterFatBinary(module: Handle) {
        state().bundles.retain(|_, known| *known != module);
    } => ("module{module}");
    __hipRegisterFunction(module: Handle, key: Handle, _host_name: Handle, name: *const c_char) {
        state().add_symbol(module, key, text(name));
    } => ("module{module} {}", text(name));
    __hipRegisterVar(
        module: Handle, key: Handle, _host_name: Handle, name: *const c_char, _external: i32,
        size: usize
    ) {
        state().add_variable(module, key, text(name), size);
    } => ("module{module} {} {size}", text(name));
    hipGetSymbolAddress(out: *mut usize, key: Handle) {
        if !is_loaded(key) {
            return NO_BINARY_FOR_GPU;
        }
        *out = state().variables[&key];
    } => ("{}", symbol(key));

    hipModuleLoadData(out: *mut Handle, bundle: *const [u8; 24]) {
        if rocm::gpus_served(bundle.cast()) < DEVICES.len() {
            return NO_BINARY_FOR_GPU;
        }
        *out = state().next("module");
    } => ("module{} {}", *out, (*bundle).escape_ascii());
    hipModuleGetGlobal(out: *mut usize, bytes: *mut usize, module: Handle, name: *const c_char) {
        (*out, *bytes) = state().copy_variable(&text(name));
    } => ("module{module} {} {}", text(name), place(*out));
    hipModuleUnload(module: Handle) {} => ("module{module}");

    hipRuntimeGetVersion(version: *mut i32) { *version = rocm::version(); } => ("");
    hipSetDevice(device: i32) { CURRENT_DEVICE.set(device); } => ("{device}");
    hipDeviceSynchronize() {} => ("");
    hipDeviceReset() {} => ("");
    hipGetLastError() {} => ("");
    hipGetDevicePropertiesR0600(out: *mut u8, device: usize) {
        out.copy_from(record::properties(&DEVICES[device]).as_ptr(), record::PROPERTIES_SIZE);
    } => ("{device}");
    hipDeviceGetAttribute(out: *mut i32, attribute: i32, device: usize) {
        *out = if attribute == WARP_SIZE { record::warp_size(&DEVICES[device]) } else { 0 };
    } => ("{attribute} {device}");
    hipFuncGetAttributes(out: *mut [i32; 14], key: Handle) {
        if !is_loaded(key) {
            return NO_BINARY_FOR_GPU;
        }
        // Only `maxThreadsPerBlock` is not zero.
        *out = std::array::from_fn(|index| if index == 7 { 1024 } else { 0 });
    } => ("{}", symbol(key));

    hipFree(start: usize) {} => ("{}", place(start));
    hipHostFree(start: usize) {} => ("{}", place(start));
    hipMemcpy(to: *mut u8, from: *const u8, bytes: usize) {
        to.copy_from(from, bytes);
    } => ("{} {} {bytes}", place(to.addr()), place(from.addr()));
    hipMemcpyAsync(to: *mut u8, from: *const u8, bytes: usize, kind: i32, stream: Handle) {
        to.copy_from(from, bytes);
        if chipstar::copy_waits(to.addr(), from.addr(), kind) {
            record("the next copy waits", format_args!(""));
        }
    } => ("{} {} {bytes} stream{stream}", place(to.addr()), place(from.addr()));
    hipMemsetAsync(to: *mut u8, byte: i32, bytes: usize, stream: Handle) {
        to.write_bytes(byte as u8, bytes);
    } => ("{} {byte} {bytes} stream{stream}", place(to.addr()));

    hipStreamCreateWithFlags(out: *mut Handle, flags: u32) {
        *out = state().next("stream");
    } => ("stream{} {flags}", *out);
    hipStreamDestroy(stream: Handle) {} => ("stream{stream}");
    hipStreamSynchronize(stream: Handle) {} => ("stream{stream}");
    hipStreamWaitEvent(stream: Handle, event: Handle) {} => ("stream{stream} event{event}");

    hipEventCreateWithFlags(out: *mut Handle, flags: u32) {
        *out = state().next("event");
    } => ("event{} {flags}", *out);
    hipEventRecord(event: Handle, stream: Handle) {} => ("event{event} stream{stream}");
    hipEventQuery(event: Handle) {} => ("event{event}");
    hipEventSynchronize(event: Handle) {} => ("event{event}");
    hipEventDestroy(event: Handle) {} => ("event{event}");
    hipEventElapsedTime(out: *mut f32, start: Handle, end: Handle) {
        *out = 0.0;
    } => ("event{start} event{end}");
}

/// The wrapper of a fat binary.
#[repr(C)]
struct Wrapper {
    magic: u32,
    version: u32,
    bundle: *const [u8; 24],
}

#[unsafe(no_mangle)]
unsafe extern "C" fn __hipRegisterFatBinary(wrapper: &Wrapper) -> Handle {
    let Wrapper {
        magic,
        version,
        bundle,
    } = *wrapper;
    let known = state().bundles.get(&bundle.addr()).copied();
    if let Some(module) = known {
        return module;
    }
    let gpus_served = if *IS_CHIPSTAR {
        DEVICES.len()
    } else {
        rocm::gpus_served(bundle.cast())
    };
    let module = state().add_module(bundle.addr(), gpus_served);
    let start = (*bundle).escape_ascii();
    record(
        "__hipRegisterFatBinary",
        format_args!("module{module} {magic:#x} {version} {start}"),
    );
    if gpus_served < DEVICES.len() {
        0
    } else {
        module
    }
}

#[unsafe(no_mangle)]
extern "C" fn hipGetErrorString(_: Status) -> *const c_char {
    c"an error of the recording runtime".as_ptr()
}

#[unsafe(no_mangle)]
extern "C" fn hipGetDeviceCount(count: &mut i32) -> Status {
    *count = DEVICES.len() as i32;
    record("hipGetDeviceCount", format_args!(""));
    if DEVICES.is_empty() || (*IS_CHIPSTAR && !chipstar::start()) {
        NO_DEVICE
    } else {
        SUCCESS
    }
}

#[unsafe(no_mangle)]
extern "C" fn hipGetDevice(device: &mut i32) -> Status {
    *device = CURRENT_DEVICE.get();
    SUCCESS
}

macro_rules! allocators {
    ($($name:ident),*) => {$(
        #[unsafe(no_mangle)]
        extern "C" fn $name(out: &mut usize, bytes: usize) -> Status {
            let Some(start) = state().allocate(bytes) else {
                return OUT_OF_MEMORY;
            };
            *out = start;
            if stringify!($name) == "hipHostMalloc" {
                state().pinned.push(start..start + bytes);
            }
            record(stringify!($name), format_args!("{} {bytes}", place(start)));
            SUCCESS
        }
    )*};
}

allocators!(hipMalloc, hipHostMalloc, hipMallocManaged);

#[unsafe(no_mangle)]
unsafe extern "C" fn hipLaunchKernel(
    key: Handle,
    grid: Dim3,
    block: Dim3,
    arguments: *const *const u8,
    shared: usize,
    stream: Handle,
) -> Status {
    // The benchmark launches on one GPU and times our side alone.
    if DEVICES.len() > 1 && !is_loaded(key) {
        return NO_BINARY_FOR_GPU;
    }
    if !is_recording() {
        return SUCCESS;
    }
    let Some(name) = state().symbols.get(&key).cloned() else {
        return INVALID_DEVICE_FUNCTION;
    };
    let show = |(index, size)| {
        let bytes = slice::from_raw_parts(*arguments.add(index), size);
        let memory = bytes
            .try_into()
            .ok()
            .and_then(|word| state().memory_at(usize::from_ne_bytes(word)));
        memory.unwrap_or_else(|| bytes.iter().map(|byte| format!("{byte:02x}")).collect())
    };
    let arguments: Vec<String> = argument_sizes(&name)
        .into_iter()
        .enumerate()
        .map(show)
        .collect();
    let arguments = arguments.join(" ");
    record(
        "hipLaunchKernel",
        format_args!("{name} {grid} {block} shared={shared} stream{stream} [{arguments}]"),
    );
    SUCCESS
}

unsafe fn text(name: *const c_char) -> String {
    CStr::from_ptr(name).to_string_lossy().into_owned()
}

/// Whether the module of a symbol has code on the calling thread's GPU.
fn is_loaded(key: Handle) -> bool {
    state().gpus_with(key) > CURRENT_DEVICE.get() as usize
}

fn symbol(key: Handle) -> String {
    state().symbols[&key].clone()
}

fn place(address: usize) -> String {
    state().memory_at(address).unwrap_or("host".to_owned())
}
