//! `doctor`, on a sound machine and on broken ones.

use std::os::unix::fs::symlink;
use std::process::Command;

use hipspv_tests::subcommand::hipspv;
use hipspv_tests::tools::{self, Prefix};
use hipspv_tests::{Driver, Folder, Run};
use serde_json::Value;

use crate::write_script;

fn doctor(folder: &Folder) -> Command {
    let mut doctor = hipspv(folder, &["doctor", "--json"]);
    Driver::Pocl.select(&mut doctor);
    doctor
}

/// `status: fix` of the first finding in `section` whose name starts with `name`.
#[track_caller]
fn verdict(report: &str, section: &str, name: &str) -> String {
    let parsed: Value = serde_json::from_str(report).unwrap();
    let mut findings = parsed[section].as_array().unwrap().iter();
    let finding = findings.find(|finding| finding["name"].as_str().unwrap().starts_with(name));
    let finding = finding.unwrap_or_else(|| panic!("no {name} among the {section}: {report}"));
    let words = [&finding["status"], &finding["fix"]].map(Value::as_str);
    Vec::from_iter(words.into_iter().flatten()).join(": ")
}

#[test]
fn a_sound_machine_runs_a_kernel_on_each_driver() {
    let folder = Folder::new("doctor-sound");
    for driver in Driver::OPENCL {
        let mut doctor = hipspv(&folder, &["doctor"]);
        driver.select(&mut doctor).env("HIPSPV_TARGETS", "gfx90a");
        let report = doctor.succeeds().stdout;
        for line in [
            "ok  clang 22.",
            "ok  spirv64",
            "ok  gfx1100",
            "ran a kernel, with the right",
        ] {
            assert!(report.contains(line), "no `{line}` in\n{report}");
        }
        assert!(!report.contains("fix:"), "{report}");
    }
}

#[test]
fn a_bare_machine_is_told_to_run_setup() {
    let folder = Folder::new("doctor-bare");
    let mut doctor = doctor(&folder);
    for variable in ["HIPSPV_HOME", "HIP_CLANG_PATH", "OCL_ICD_VENDORS"] {
        doctor.env(variable, &*folder);
    }
    let report = doctor.fails().stdout;
    assert_eq!(
        verdict(&report, "targets", "spirv64"),
        "error: name the folder that does, or unset it"
    );
    assert_eq!(
        verdict(&report, "devices", "no device"),
        "error: run `cargo hipspv setup` for a CPU device, or install a GPU driver"
    );
}

#[test]
fn device_libraries_that_are_too_old_for_a_target_are_named() {
    let folder = Folder::new("doctor-libraries");
    let report = doctor(&folder).arg("--offload-arch=gfx1250").fails().stdout;
    assert!(report.contains("are too old for it"), "{report}");
    assert_eq!(
        verdict(&report, "targets", "gfx1250"),
        "error: name a folder that has them in HIP_DEVICE_LIB_PATH, or run `cargo hipspv setup` \
         for a whole toolchain (it needs no root)"
    );
}

/// Clang 22 in an install of its own, with a C++ compiler that has no headers, an lld that gives its
/// version as 17, and libclang 23.
#[test]
fn parts_that_do_not_belong_together_each_get_their_fix() {
    let folder = Folder::new("doctor-mixed");
    let (clang, lld, root) = (tools::llvm("clang"), tools::llvm("lld"), &*folder);
    let flags = format!("-Qunused-arguments -resource-dir '{root}/lib/clang/22'");
    write_script(
        &folder,
        "bin/clang",
        &format!("exec '{clang}' {flags} \"$@\""),
    );
    write_script(
        &folder,
        "lib/c++",
        &format!("exec '{clang}' -nostdinc++ \"$@\""),
    );
    let banner = "[ \"$3\" = --version ] && exec echo LLD 17.0.6";
    write_script(
        &folder,
        "bin/lld",
        &format!("{banner}\nexec '{lld}' \"$@\""),
    );
    symlink(tools::toolchain("lib/clang"), root.join("lib/clang")).unwrap();

    let with_libclang = |libclang| {
        let mut doctor = doctor(&folder);
        doctor.env("CXX", root.join("lib/c++")).envs([
            ("HIP_CLANG_PATH", root.join("bin")),
            ("LIBCLANG_PATH", libclang),
        ]);
        String::from_utf8(doctor.output().unwrap().stdout).unwrap()
    };
    let report = with_libclang(Prefix::Clang23.join("lib"));
    for part in ["libclang", "lld"] {
        let fix = "of LLVM 22 beside that clang, or run `cargo hipspv setup`";
        let expected = format!("warning: install {part} {fix}");
        assert_eq!(verdict(&report, "targets", part), expected);
    }
    let report = with_libclang(tools::toolchain("lib"));
    assert_eq!(
        verdict(&report, "targets", "C++ headers"),
        "warning: install g++ (Debian, Ubuntu) or gcc-c++ (Fedora), or name a whole C++ compiler in CXX"
    );
}

#[test]
fn a_driver_that_crashes_does_not_take_doctor_with_it() {
    let folder = Folder::new("doctor-crash");
    let source = "__attribute__((constructor)) void crash(void) { __builtin_trap(); }";
    folder
        .write("driver.c", source)
        .write("vendors/crash.icd", folder.join("driver.so").as_str());
    let mut cc = hipspv_tests::command("cc");
    cc.current_dir(&*folder)
        .args(["-shared", "driver.c", "-o", "driver.so"])
        .succeeds();

    let mut doctor = doctor(&folder);
    let report = doctor
        .env("OCL_ICD_VENDORS", folder.join("vendors"))
        .fails()
        .stdout;
    assert_eq!(verdict(&report, "targets", "spirv64"), "ok");
    assert_eq!(
        verdict(&report, "runtimes", "a driver crashed"),
        "error: remove or reinstall it; OCL_ICD_VENDORS can name a folder of the others"
    );
}
