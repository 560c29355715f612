//! What chipStar 1.3 does and ROCm does not, on a machine whose one OpenCL driver is PoCL. The
//! source is `CHIPDriver.hh`, `CHIPBackendOpenCL.cc` and `CHIPBindings.cc` in chipStar.

use std::sync::LazyLock;
use std::{env, process};

use crate::record::{record, state};

const HOST_TO_DEVICE: i32 = 1;
const DEVICE_TO_DEVICE: i32 = 3;

pub(crate) static IS_CHIPSTAR: LazyLock<bool> = LazyLock::new(|| is_set("RECORDING_CHIPSTAR"));

/// chipStar reads its variables in a constructor.
#[cfg(target_os = "linux")]
#[used]
#[unsafe(link_section = ".init_array")]
static ON_LOAD: extern "C" fn() = read_variables;

#[cfg_attr(not(target_os = "linux"), expect(dead_code))]
extern "C" fn read_variables() {
    if *IS_CHIPSTAR && is_set("CHIP_DEVICE_TYPE") && is_by_number() {
        // The shim tells the release by the start of this message, so that is chipStar's own.
        eprintln!("CHIP_DEVICE_TYPE cannot be used in conjunction with a number");
        process::abort();
    }
}

/// Whether chipStar finds a device.
pub(crate) fn start() -> bool {
    let kind = env::var("CHIP_DEVICE_TYPE").unwrap_or("gpu".to_owned());
    if is_by_number() || kind == "pocl" {
        record("clCreateContext", format_args!(""));
        true
    } else {
        record("zeDriverGet", format_args!(""));
        kind == "gpu" && zeInit(0) == 0
    }
}

/// Whether `hipMemcpyAsync` waits for this copy, as it does for any from or to pageable memory.
pub(crate) fn copy_waits(to: usize, from: usize, kind: i32) -> bool {
    let host_side = if kind == HOST_TO_DEVICE { from } else { to };
    *IS_CHIPSTAR && kind != DEVICE_TO_DEVICE && !state().is_pinned(host_side)
}

/// Lets the library stand in for Level Zero's loader as well.
#[unsafe(no_mangle)]
extern "C" fn zeInit(_flags: u32) -> i32 {
    const UNINITIALIZED: i32 = 0x7800_0001;
    if is_set("RECORDING_LEVEL_ZERO") {
        0
    } else {
        UNINITIALIZED
    }
}

fn is_by_number() -> bool {
    is_set("CHIP_PLATFORM") || is_set("CHIP_DEVICE")
}

fn is_set(variable: &str) -> bool {
    env::var_os(variable).is_some()
}
