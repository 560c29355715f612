//! Modules that a program loads from a file, and unloads.

use std::fs;
use std::sync::LazyLock;

use camino::Utf8PathBuf;
use hipspv_tests::{Driver, Project, Run};

use crate::recorded::{ROCM, on_gpus};
use crate::scenario;

static BUNDLE: LazyLock<Utf8PathBuf> = LazyLock::new(|| {
    let project = Project::new(
        env!("CARGO_BIN_EXE_build-script"),
        "runtime-owned",
        "sources = ['*.hip']\ntargets = ['spirv64', 'gfx1100']",
    );
    project.write("owned.hip", include_str!("program/owned.hip"));
    project.write("owned.hipfb", project.build().bundles()[0]);
    project.join("owned.hipfb")
});

/// Each load starts the variable afresh, and a fault outlasts its module.
const ROUNDS: &str = "2\nfault\n2\n";

fn printed_on(driver: Driver) -> String {
    let mut command = scenario("owned");
    command.arg(&*BUNDLE).env("CHIP_LOGLEVEL", "off");
    driver.select(&mut command).succeeds().stdout
}

#[test]
fn unloading_frees_all_of_a_modules_memory() {
    for driver in Driver::OPENCL {
        assert_eq!(
            printed_on(driver),
            format!("{ROUNDS}0 bytes kept\n"),
            "{driver:?}"
        );
    }
}

#[test]
#[cfg_attr(not(chipstar), ignore = "HIP_PATH names no chipStar")]
fn chipstar_goes_on_working_after_an_unload() {
    let printed = printed_on(Driver::ChipStar);
    assert!(printed.starts_with(ROUNDS), "{printed}");
}

#[test]
fn rocm_gives_a_module_back_once_the_device_is_idle() {
    let log = ROCM.join("owned.log");
    (on_gpus("owned", "gfx1100").arg(&*BUNDLE))
        .env("RECORDING_LOG", &log)
        .succeeds();
    let log = fs::read_to_string(log).unwrap();
    let calls = log.lines().filter_map(|line| line.split(' ').next());
    let parts = ["FatBinary", "Launch", "DeviceSynchronize"];
    let calls = Vec::from_iter(calls.filter(|call| parts.iter().any(|part| call.contains(part))));
    let round = [
        "__hipRegisterFatBinary",
        "hipLaunchKernel",
        "hipLaunchKernel",
        "hipDeviceSynchronize",
        "__hipUnregisterFatBinary",
    ];
    // The first call registers the program's own host code.
    assert_eq!(calls[1..][..3 * round.len()], round.repeat(3));
}
