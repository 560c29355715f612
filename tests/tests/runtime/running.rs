//! Threads, exits, memory and the program cache, on real drivers.

use std::fs;

use hipspv_tests::tools::{self, Prefix};
use hipspv_tests::{Driver, Folder, Run};

use crate::recorded::on_gpus;
use crate::scenario;

#[test]
fn eight_threads_launch_a_hundred_thousand_times_in_flat_memory() {
    for driver in Driver::OPENCL {
        let printed = driver.select(scenario("threads").arg("100000")).succeeds();
        let growth_kib: u64 = printed.stdout.trim().parse().unwrap();
        assert!(growth_kib < 24 << 10, "{driver:?} grew by {growth_kib} KiB");
    }
}

#[test]
fn a_launch_allocates_nothing() {
    let mut on_opencl = scenario("allocations");
    for command in [
        Driver::Pocl.select(&mut on_opencl),
        &mut on_gpus("allocations", "gfx1100"),
    ] {
        assert_eq!(command.succeeds().stdout, "0 more allocations\n");
    }
}

fn exit_finishes_the_work(driver: Driver) {
    // With its own cache empty, PoCL is still compiling when the program exits.
    let cache = Folder::new(&format!("runtime-exit-{driver:?}"));
    for round in ["cold", "with-our-cache"] {
        let mut command = scenario("exit");
        command
            .env("HIPSPV_CACHE_DIR", &*cache)
            .env("POCL_CACHE_DIR", cache.join(round));
        let printed = driver
            .select(command.env("CHIP_LOGLEVEL", "off"))
            .succeeds();
        assert_eq!(printed.stdout, "finished 7\n".repeat(3));
    }
}

#[test]
fn exit_with_work_in_flight_is_clean() {
    Driver::OPENCL.into_iter().for_each(exit_finishes_the_work);
}

#[test]
#[cfg_attr(not(chipstar), ignore = "HIP_PATH names no chipStar")]
fn exit_with_work_in_flight_is_clean_on_chipstar() {
    exit_finishes_the_work(Driver::ChipStar);
}

fn a_forked_child_is_refused(driver: Driver) {
    let printed = driver.select(&mut scenario("fork")).succeeds();
    assert_eq!(printed.stdout, "true [3, 3]\n0 [0, 1, 2]\n", "{driver:?}");
}

#[test]
fn a_device_is_an_error_after_fork() {
    Driver::OPENCL
        .into_iter()
        .for_each(a_forked_child_is_refused);
}

#[test]
#[cfg_attr(not(chipstar), ignore = "HIP_PATH names no chipStar")]
fn a_device_is_an_error_after_fork_on_chipstar() {
    a_forked_child_is_refused(Driver::ChipStar);
}

#[test]
fn a_fault_that_nobody_waits_for_is_printed_at_exit() {
    let printed = Driver::Pocl
        .select(&mut scenario("fail-and-exit"))
        .succeeds();
    assert!(
        printed.stderr.contains("guarded.hip:3: a kernel failed"),
        "{printed:?}"
    );
}

#[test]
fn a_kernel_that_the_driver_fails_to_link_is_an_error() {
    let cache = Folder::new("runtime-unlinked");
    let run = || {
        let mut command = scenario("synchronize");
        command
            .env("HIPSPV_CACHE_DIR", &*cache)
            .env("POCL_CACHE_DIR", &*cache);
        Driver::Pocl.select(&mut command);
        command
    };
    let message = run()
        .env("POCL_ARGS_CLANG", "--no-such-flag")
        .fails()
        .stderr;
    assert!(
        message.contains("compiling or running of a queued command failed"),
        "{message}"
    );
    assert_eq!(
        run().succeeds().stdout,
        "finished 7\n",
        "nothing broken was kept"
    );
}

#[test]
fn two_devices_keep_their_own_variables_and_buffers() {
    let vendors = Folder::new("runtime-two-drivers");
    let folders = [
        tools::toolchain("etc/OpenCL/vendors"),
        Prefix::Intel.join("etc/OpenCL/vendors"),
    ];
    for file in folders
        .iter()
        .flat_map(|folder| folder.read_dir_utf8().unwrap())
        .flatten()
    {
        if file.file_name().ends_with(".icd") {
            vendors.write(file.file_name(), fs::read(file.path()).unwrap());
        }
    }
    let printed = Driver::Pocl
        .select(&mut scenario("two-devices"))
        .env("OCL_ICD_VENDORS", &*vendors)
        .succeeds();
    let (sums, refusal) = printed.stdout.split_once('\n').unwrap();
    assert_eq!(sums, "[0, 1, 2] [0, 10, 20]");
    assert!(
        refusal.starts_with("`add` runs on ") && refusal.contains("belongs to another device"),
        "{refusal}"
    );
}

#[test]
fn a_compiled_program_is_kept_for_each_driver_and_made_again_if_corrupt() {
    let cache = Folder::new("runtime-programs");
    let run = |driver: Driver| {
        let printed = driver
            .select(scenario("add").env("HIPSPV_CACHE_DIR", &*cache))
            .succeeds();
        assert_eq!(printed.stdout, "[0, 1, 2]\n");
    };
    let entries = || {
        let entries = fs::read_dir(cache.join("programs")).unwrap().flatten();
        let mut entries: Vec<_> = entries
            .map(|e| (e.path(), e.metadata().unwrap().modified().unwrap()))
            .collect();
        entries.sort();
        entries
    };
    Driver::OPENCL.into_iter().for_each(run);
    let first = entries();
    assert_eq!(first.len(), 2);
    Driver::OPENCL.into_iter().for_each(run);
    assert_eq!(entries(), first, "a hit writes nothing");

    let corrupt = first.iter().map(|(path, _)| {
        let mut bytes = fs::read(path).unwrap();
        bytes[100..400].fill(0xff);
        fs::write(path, &bytes).unwrap();
        (path, bytes)
    });
    let corrupt: Vec<_> = corrupt.collect();
    Driver::OPENCL.into_iter().for_each(run);
    assert!(
        corrupt
            .into_iter()
            .all(|(path, bytes)| fs::read(path).unwrap() != bytes)
    );

    // A cache that cannot be written only costs time.
    cache.write("file", "");
    scenario("add")
        .env("HIPSPV_CACHE_DIR", cache.join("file"))
        .succeeds();
}

#[test]
#[cfg(feature = "system-packages")]
fn valgrind_finds_no_error() {
    let folder = Folder::new("runtime-valgrind");
    let glibc = "{\n ld.so reads whole words of a run path\n Memcheck:Addr8\n fun:strncmp\n fun:is_dst\n}\n";
    folder.write("suppressions", glibc);
    let valgrind = |scenario: &[&str]| {
        let mut command = hipspv_tests::command("valgrind");
        command.args([
            "--quiet",
            "--error-exitcode=99",
            "--suppressions=suppressions",
        ]);
        command
            .current_dir(&*folder)
            .arg(crate::program())
            .args(scenario);
        command
    };
    Driver::Pocl
        .select(&mut valgrind(&["threads", "400"]))
        .succeeds();
    for name in [
        "allocations",
        "two-streams",
        "two-devices",
        "host",
        "require",
    ] {
        let mut command = valgrind(&[name]);
        command
            .env("ROCM_PATH", &**crate::recorded::ROCM)
            .env("HIPSPV_BACKEND", "rocm");
        command
            .env("RECORDING_DEVICES", "gfx1100,gfx1100")
            .succeeds();
    }
}
