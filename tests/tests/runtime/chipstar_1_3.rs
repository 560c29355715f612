//! chipStar 1.3, as the recording runtime plays it.

use std::fs;
use std::process::Command;
use std::sync::LazyLock;

use hipspv_tests::{Folder, Run, tools};

use crate::recorded::ROCM;
use crate::scenario;

static INSTALL: LazyLock<Folder> = LazyLock::new(|| {
    let library = fs::read(ROCM.join("lib/libamdhip64.so")).unwrap();
    let root = Folder::new("runtime-chipstar-1.3");
    root.write("lib/libCHIP.so", &library)
        .write("lib/libze_loader.so.1", &library);
    root
});

fn on_chipstar(name: &str) -> Command {
    let mut command = scenario(name);
    command
        .env("HIP_PATH", &**INSTALL)
        .env("LD_LIBRARY_PATH", INSTALL.join("lib"))
        .env("HIPSPV_BACKEND", "chipstar")
        .env("OCL_ICD_VENDORS", tools::toolchain("etc/OpenCL/vendors"))
        .env("RECORDING_CHIPSTAR", "1");
    command
}

fn calls(log: &str, command: &mut Command) -> String {
    let log = INSTALL.join(log);
    command.env("RECORDING_LOG", &log).succeeds();
    fs::read_to_string(log).unwrap()
}

#[test]
fn it_is_pointed_at_pocl() {
    assert!(calls("pocl.log", &mut on_chipstar("open")).contains("clCreateContext"));
    for variable in ["CHIP_PLATFORM", "CHIP_DEVICE"] {
        on_chipstar("open").env(variable, "0").succeeds();
    }
    let message = on_chipstar("open-on-a-thread").fails().stderr;
    assert!(message.contains("with CHIP_DEVICE_TYPE=pocl,"), "{message}");
}

#[test]
fn variables_that_it_would_refuse_are_an_error() {
    let failure = |variables: &[(&str, &str)]| {
        let mut command = on_chipstar("open");
        command.envs(variables.iter().copied()).fails().stderr
    };
    let message = failure(&[("CHIP_DEVICE_TYPE", "pocl"), ("CHIP_DEVICE", "0")]);
    assert!(message.contains("together with CHIP_DEVICE"), "{message}");
    let message = failure(&[("CHIP_DEVICE_TYPE", "cpu")]);
    assert!(
        message.contains("none with CHIP_DEVICE_TYPE=cpu"),
        "{message}"
    );
}

#[test]
fn a_gpu_on_level_zero_comes_before_a_cpu_on_opencl() {
    let no_drivers = Folder::new("runtime-no-opencl");
    let mut command = on_chipstar("open");
    command.env("RECORDING_LEVEL_ZERO", "1");
    assert!(calls("beside-pocl.log", &mut command).contains("zeDriverGet"));
    command.env("OCL_ICD_VENDORS", &*no_drivers);
    assert!(calls("alone.log", &mut command).contains("zeDriverGet"));
}

#[test]
fn a_queued_copy_does_not_wait() {
    let log = calls("copies.log", &mut on_chipstar("copies"));
    let copies = Vec::from_iter(log.lines().filter(|call| call.contains("Memcpy")));
    assert_eq!(copies.len(), 4, "{log}");
    assert!(!log.contains("waits"), "{log}");
}
