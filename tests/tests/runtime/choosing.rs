//! Which runtime and device a program gets, and what it is told when there is none.

use std::fs;

use hipspv_tests::tools::{self, Prefix};
use hipspv_tests::{Folder, Run};

use crate::recorded::{ROCM, on_gpus};
use crate::scenario;

const SUMS: &str = "[0, 1, 2]\n";

#[test]
fn the_device_from_setup_needs_no_variable() {
    assert_eq!(scenario("add").succeeds().stdout, SUMS);
}

#[test]
fn a_gpu_with_code_comes_first() {
    let printed = on_gpus("open", "gfx1036,gfx1100").succeeds();
    assert_eq!(printed.stdout, "Recording gfx1100 (rocm)\n");
}

#[test]
fn a_gpu_without_code_is_an_error_that_names_its_target() {
    let message = on_gpus("add", "gfx90a:sramecc+:xnack-").fails().stderr;
    let expected = "has no code for Recording gfx90a:sramecc+:xnack- (rocm), only for spirv64, \
        gfx1100; add `gfx90a` to its targets, or choose another device with HIPSPV_DEVICE\n";
    assert!(message.ends_with(expected), "{message}");
}

#[test]
fn the_variables_overrule_the_gpu() {
    for (variable, value) in [
        ("HIPSPV_DEVICE", "CPU"),
        ("HIPSPV_DEVICE", "1"),
        ("HIPSPV_BACKEND", " OpenCL"),
    ] {
        let printed = on_gpus("add", "gfx90a").env(variable, value).succeeds();
        assert_eq!(printed.stdout, SUMS, "{variable}={value}");
    }
}

#[test]
fn a_variable_that_names_nothing_lists_the_choices() {
    let message = scenario("open")
        .env("HIPSPV_BACKEND", "cuda")
        .fails()
        .stderr;
    assert_eq!(
        message,
        "Error: HIPSPV_BACKEND=`cuda` matches none of: rocm, chipstar, opencl\n"
    );
    let message = on_gpus("open", "gfx1100")
        .env("HIPSPV_DEVICE", "9")
        .fails()
        .stderr;
    assert!(
        message.contains("none of: 0 for Recording gfx1100 (rocm), 1 for "),
        "{message}"
    );
}

#[test]
fn the_real_rocm_without_a_gpu_gives_way() {
    let with_rocm = |name| {
        let mut command = scenario(name);
        command.env("ROCM_PATH", Prefix::Rocm.join(""));
        command
    };
    assert_eq!(with_rocm("add").succeeds().stdout, SUMS);

    // Here it is loaded although it can find no GPU. It and PoCL would abort over their one LLVM.
    let mut insisting = with_rocm("report");
    insisting
        .env("HIPSPV_BACKEND", "rocm")
        .env("ROCR_VISIBLE_DEVICES", "-1");
    let report = insisting.succeeds().stdout;
    for expected in [
        "libamdhip64.so.6): no device: hipGetDeviceCount failed",
        "(100) Some(\"HIP 6.",
        "has that LLVM in use",
    ] {
        assert!(report.contains(expected), "{report}");
    }
}

#[test]
fn with_no_runtime_the_program_starts_and_lists_what_it_tried() {
    let empty = Folder::new("runtime-none");
    let bare = |name| {
        let mut command = on_gpus(name, "");
        command
            .env("HIPSPV_HOME", &*empty)
            .env("OCL_ICD_VENDORS", &*empty);
        command
    };
    let message = bare("add").fails().stderr;
    let lines: Vec<_> = message.lines().collect();
    let starts = [
        "Error: found no device",
        "  ROCm (",
        "  chipStar: not found",
        "  OpenCL: ",
        "`cargo hipspv setup`",
    ];
    assert_eq!(lines.len(), starts.len(), "{message}");
    assert!(
        lines
            .iter()
            .zip(starts)
            .all(|(line, start)| line.starts_with(start)),
        "{message}"
    );

    let from_host_code = bare("host-count").succeeds().stdout;
    assert_eq!(from_host_code, message.replace("Error: ", "0\n"));
}

#[test]
fn a_library_that_cannot_be_loaded_is_named() {
    let broken = Folder::new("runtime-broken");
    broken
        .write("lib/libamdhip64.so", "no library")
        .write("broken.icd", broken.join("lib/libamdhip64.so").as_str());
    let mut command = scenario("add");
    command
        .env("ROCM_PATH", &*broken)
        .env("OCL_ICD_VENDORS", &*broken);
    let message = command.fails().stderr;
    let expected = format!("OpenCL: cannot load {}/lib/libamdhip64.so: ", &*broken);
    assert!(message.contains(&expected), "{message}");
}

#[test]
fn no_runtime_comes_from_the_current_directory() {
    let here = Folder::new("runtime-here");
    let library = fs::read(ROCM.join("lib/libamdhip64.so")).unwrap();
    for name in [
        "libamdhip64.so.7",
        "libamdhip64.so",
        "lib/libamdhip64.so",
        "sub/libamdhip64.so.7",
    ] {
        here.write(name, &library);
    }
    for search_path in ["/nonexistent:", ".", "sub"] {
        let mut command = scenario("report");
        command.current_dir(&*here).env("HIPSPV_BACKEND", "rocm");
        let report = command
            .env("ROCM_PATH", ".")
            .env("LD_LIBRARY_PATH", search_path)
            .succeeds()
            .stdout;
        assert!(!report.contains("Recording"), "{search_path}: {report}");
    }
}

#[test]
#[cfg_attr(not(chipstar), ignore = "HIP_PATH names no chipStar")]
fn chipstar_needs_only_its_path() {
    let on_chipstar = |name| {
        let mut command = scenario(name);
        command
            .env("HIP_PATH", tools::chipstar())
            .env("HIPSPV_BACKEND", "chipstar");
        command.env("CHIP_LOGLEVEL", "off");
        command
    };
    assert!(
        on_chipstar("open")
            .succeeds()
            .stdout
            .ends_with("(chipstar)\n")
    );
    assert_eq!(on_chipstar("add").succeeds().stdout, SUMS);

    let message = on_chipstar("open-on-a-thread").fails().stderr;
    assert!(message.contains("with CHIP_DEVICE_TYPE=cpu"), "{message}");
    on_chipstar("open-on-a-thread")
        .env("CHIP_DEVICE_TYPE", "cpu")
        .succeeds();

    // Left to itself, chipStar would end the process in both cases.
    let empty = Folder::new("runtime-no-platform");
    for (variable, value) in [("OCL_ICD_VENDORS", empty.as_str()), ("CHIP_DEVICE", "9")] {
        let message = on_chipstar("open").env(variable, value).fails().stderr;
        assert!(message.contains("chipStar: no device: "), "{message}");
    }
}
