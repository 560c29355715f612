//! The calls that an AMD GPU's runtime would get.

use std::fs;
use std::process::Command;
use std::sync::LazyLock;

use hipspv_tests::{Folder, Run, recording_rocm};

use crate::scenario;

/// A ROCm install that holds the recording runtime.
pub(crate) static ROCM: LazyLock<Folder> = LazyLock::new(|| recording_rocm("runtime-rocm"));

pub(crate) fn on_gpus(name: &str, targets: &str) -> Command {
    let mut command = scenario(name);
    command
        .env("ROCM_PATH", &**ROCM)
        .env("RECORDING_DEVICES", targets);
    command
}

/// What a scenario prints, and the calls that it makes.
fn record(name: &str, targets: &str) -> (String, Vec<String>) {
    let log = ROCM.join(format!("{name}.log"));
    let printed = on_gpus(name, targets)
        .env("RECORDING_LOG", &log)
        .env("RECORDING_ARGUMENTS", "add=1,8,8;require=4")
        .succeeds();
    let calls = fs::read_to_string(log).unwrap_or_default();
    (printed.stdout, calls.lines().map(str::to_owned).collect())
}

fn only(calls: Vec<String>, parts: &[&str]) -> Vec<String> {
    calls
        .into_iter()
        .filter(|call| parts.iter().any(|part| call.contains(part)))
        .collect()
}

#[test]
fn starting_registers_modules_and_loads_nothing() {
    let (printed, calls) = record("modules", "gfx1100");
    assert!(
        printed.contains("guarded.hip") && printed.contains("kernels.hip"),
        "{printed}"
    );
    assert_eq!(calls, [""; 0]);
}

#[test]
fn a_launch_makes_these_calls_and_no_more() {
    let (_, calls) = record("add", "gfx1100");
    let expected = [
        "hipRuntimeGetVersion",
        "hipGetDeviceCount",
        "hipGetDevicePropertiesR0600 0",
        "hipStreamCreateWithFlags stream1 0",
        "hipMalloc memory1+0 8",
        "hipMemcpyAsync memory1+0 host 8 stream1",
        "hipStreamSynchronize stream1",
        "hipMalloc memory2+0 12",
        "hipMemsetAsync memory2+0 0 12 stream1",
        "__hipRegisterFatBinary module1 0x48495046 1 __CLANG_OFFLOAD_BUNDLE__",
        "__hipRegisterFunction module1 add",
        "__hipRegisterFunction module1 spin",
        "__hipRegisterVar module1 step 4",
        "hipFuncGetAttributes add",
        "hipLaunchKernel add 1x1x1 2x1x1 shared=0 stream1 [01 memory1+0 memory2+4]",
        "hipMemcpyAsync host memory2+0 12 stream1",
        "hipStreamSynchronize stream1",
        "hipDeviceSynchronize",
        "hipFree memory2+0",
        "hipDeviceSynchronize",
        "hipFree memory1+0",
        "hipStreamSynchronize stream1",
        "hipStreamDestroy stream1",
        "hipDeviceSynchronize",
        "__hipUnregisterFatBinary module1",
    ];
    assert_eq!(calls, expected);
}

#[test]
fn an_event_is_made_only_where_a_buffer_changes_streams() {
    let (_, calls) = record("two-streams", "gfx1100");
    let launch = |stream| {
        format!("hipLaunchKernel add 1x1x1 2x1x1 shared=0 {stream} [01 memory1+0 memory2+0]")
    };
    let expected = [
        "hipEventRecord event1 stream1",
        "hipStreamWaitEvent stream2 event1",
        &launch("stream2"),
        &launch("stream2"),
        "hipEventRecord event2 stream2",
        "hipStreamWaitEvent stream1 event2",
        &launch("stream1"),
    ];
    assert_eq!(only(calls, &["Record", "Wait", "Launch"]), expected);
}

#[test]
fn host_code_passes_through_and_shares_one_registration() {
    let (printed, calls) = record("host", "gfx1100");
    assert_eq!(printed, "801\n", "the runtime has no hipMallocPitch");
    let expected = [
        "__hipRegisterFatBinary module1 0x48495046 1 __CLANG_OFFLOAD_BUNDLE__",
        "__hipRegisterFunction module1 add",
        "__hipRegisterFunction module1 spin",
        "__hipRegisterVar module1 step 4",
        "hipLaunchKernel add 1x1x1 2x1x1 shared=0 stream0 [01 memory1+0 memory1+0]",
        "hipGetSymbolAddress step",
        "hipLaunchKernel add 1x1x1 2x1x1 shared=0 stream1 [ff memory1+0 memory1+0]",
    ];
    assert_eq!(only(calls, &["Register", "Launch", "Symbol"]), expected);
}

#[test]
fn a_module_that_asserts_has_its_fault_record_read() {
    let (_, calls) = record("require", "gfx1100");
    let expected = [
        "__hipRegisterVar module1 __hipspv_fault 512",
        "hipLaunchKernel require 1x1x1 1x1x1 shared=0 stream1 [01000000]",
        "hipMemcpyAsync host memory1+0 512 stream2",
    ];
    assert_eq!(only(calls, &["Var", "Launch", "Memcpy"]), expected);
}

#[test]
fn streams_take_turns_with_a_fault_record() {
    let (_, calls) = record("take-turns", "gfx1100");
    let launch = |n| format!("hipLaunchKernel require 1x1x1 1x1x1 shared=0 stream{n} [01000000]");
    let read = "hipMemcpyAsync host memory1+0 512 stream3";
    let expected = [
        &launch(1),
        &launch(1),
        "hipEventRecord event1 stream1",
        "hipEventQuery event1",
        read,
        &launch(2),
        read,
    ];
    assert_eq!(
        only(calls, &["Launch", "Record", "Query", "Memcpy"]),
        expected
    );
}

#[test]
fn a_reset_undoes_only_what_host_code_has_made() {
    let (printed, calls) = record("reset", "gfx1100");
    assert_eq!(
        printed, "0 0 [7]\n",
        "this runtime's variables start as zeros"
    );
    let mut undone = only(calls, &["Free", "StreamDestroy", "Reset", "hipModule"]);
    // Allocations go in no particular order.
    undone[2..4].sort();
    let expected = [
        "hipFree memory3+0",
        "hipStreamDestroy stream2",
        "hipFree memory4+0",
        "hipHostFree memory5+0",
        "hipModuleLoadData module2 __CLANG_OFFLOAD_BUNDLE__",
        "hipModuleLoadData module3 __CLANG_OFFLOAD_BUNDLE__",
        "hipModuleGetGlobal module2 step memory6+0",
        "hipModuleGetGlobal module3 step memory7+0",
        "hipModuleUnload module3",
        "hipModuleUnload module2",
        "hipFree memory1+0",
        "hipStreamDestroy stream1",
    ];
    assert_eq!(undone, expected);
}

#[test]
fn the_current_device_is_set_for_each_call_and_put_back() {
    let (_, calls) = record("two-devices", "gfx1100,gfx1100");
    let launch = calls
        .iter()
        .rposition(|call| call.contains("Launch"))
        .unwrap();
    assert!(calls[launch].contains("stream2"), "{calls:#?}");
    assert_eq!(
        [&calls[launch - 1], &calls[launch + 1]],
        ["hipSetDevice 1", "hipSetDevice 0"]
    );
}

#[test]
fn a_symbol_that_the_image_lacks_is_never_asked_for() {
    let (printed, calls) = record("absent", "gfx1100");
    assert_eq!(printed, "[true, true]\n");
    let asked = only(calls, &["Symbol", "Attributes"]);
    assert_eq!(asked, ["hipGetSymbolAddress __hipspv_fault"]);
}
