//! Host code: its launches, its symbols, and the libraries that it is linked with.
#![cfg(target_os = "linux")]

use std::process::Command;

use hipspv_tests::binary::{needed_libraries, symbols};
use hipspv_tests::tools::{self, Prefix};
use hipspv_tests::{Crate, Driver, Run, command, workspace};

/// A crate with four libraries and a dependency, which checks its own results.
fn libraries(name: &str) -> Crate {
    let package = Crate::from_fixture("host-code", name, "neighbour.path = 'neighbour'");
    let root = workspace();
    let neighbour = format!(
        "[package]\nname = 'neighbour'\nedition = '2024'\n\
         [build-dependencies]\nhipspv-build.path = '{root}/hipspv-build'\n\
         [dependencies]\nhipspv.path = '{root}/runtime-shim'\n"
    );
    package.write("neighbour/Cargo.toml", neighbour);
    package
}

/// A crate whose `main` is in C++, with these settings beside its sources.
fn program(name: &str, settings: &str) -> Crate {
    let tables = format!("[package.metadata.hipspv]\nsources = ['*.hip']\n{settings}");
    Crate::from_fixture("program", name, &tables)
}

fn build(package: &Crate) -> Command {
    package.cargo(&["build"])
}

#[track_caller]
fn assert_program_is_right(package: &Crate, driver: Driver) {
    let printed = driver
        .select(&mut command(package.binary()))
        .arg("0.5")
        .succeeds();
    assert_eq!(printed.stdout, "1040\n");
}

#[test]
fn libraries_from_one_source_each_run_their_own_code() {
    let package = libraries("host-libraries");
    build(&package).succeeds();
    assert_eq!(package.run_on(Driver::Pocl).stdout, "started\nright\n");
    let mut run = command(package.binary());
    Driver::Intel
        .select(with_cxx_library_of(Prefix::Intel, &mut run))
        .succeeds();

    // With no runtime to be had, the program still gets past its constructors.
    let printed = command(package.binary())
        .env("HIPSPV_BACKEND", "rocm")
        .fails();
    assert_eq!(printed.stdout, "started\n");
    assert_eq!(printed.stderr.matches("panicked").count(), 0);
    let linked = symbols(&package.binary(), "--dynamic");
    assert!(linked.iter().any(|name| name.starts_with("_Z")));
    assert!(
        !linked.iter().any(|name| name.contains("hip")),
        "{linked:?}"
    );
}

#[test]
fn clang_23_builds_host_code_with_no_other_tool() {
    let package = libraries("host-clang23");
    build(&package)
        .env("HIP_CLANG_PATH", Prefix::Clang23.join("bin"))
        .succeeds();
    package.run_on(Driver::Pocl);
}

#[test]
#[cfg(feature = "system-packages")]
fn clang_19_builds_host_code() {
    let package = libraries("host-clang19");
    build(&package)
        .env("HIP_CLANG_PATH", "/usr/lib/llvm-19/bin")
        .succeeds();
    package.run_on(Driver::Pocl);
}

#[test]
#[cfg_attr(not(chipstar), ignore = "HIP_PATH names no chipStar")]
fn host_code_runs_on_chipstar_with_its_headers_and_with_ours() {
    let package = libraries("host-chipstar");
    for sdk in ["chipstar", "builtin"] {
        build(&package)
            .env("HIP_PATH", tools::chipstar())
            .env("HIPSPV_SDK", sdk)
            .succeeds();
        package.run_on(Driver::ChipStar);
    }
}

#[test]
fn a_whole_program_runs_under_a_distributions_flags() {
    let package = program("host-hardened", "");
    package.write(
        "flags.hip",
        "static_assert(FROM_THE_ENVIRONMENT == 7);\n\
         #if defined(__HIP_DEVICE_COMPILE__) == defined(_GLIBCXX_ASSERTIONS)\n\
         #error hardening is for the host alone\n\
         #endif\n\
         extern \"C\" void has_host_code() {}\n",
    );
    let flags = "-O2 -g -flto=auto -ffat-lto-objects -fno-var-tracking-assignments -Wlogical-op \
                 -Wp,-D_FORTIFY_SOURCE=2 -Wp,-D_GLIBCXX_ASSERTIONS -fstack-protector-all \
                 -fstack-clash-protection -std=gnu++11 -Wl,-z,now -DFROM_THE_ENVIRONMENT=7";
    let printed = build(&package).env("CXXFLAGS", flags).succeeds();
    assert!(!printed.stderr.contains("@0.1.0: "), "{}", printed.stderr);
    assert_program_is_right(&package, Driver::Pocl);
    let linked = symbols(&package.binary(), "--dynamic");
    assert!(
        linked
            .iter()
            .any(|name| name.starts_with("__stack_chk_fail"))
    );

    // Cargo must notice that the flags are gone.
    assert!(
        build(&package)
            .fails()
            .stderr
            .contains("FROM_THE_ENVIRONMENT")
    );
}

#[test]
fn without_a_cxx_compiler_clangs_own_library_is_linked_in() {
    let package = program("host-no-compiler", "");
    build(&package)
        .env("CXX", package.join("missing"))
        .succeeds();
    assert!(!needed_libraries(&package.binary()).contains("stdc++"));
    assert_program_is_right(&package, Driver::Pocl);
}

#[test]
fn a_library_linked_with_the_real_runtime_keeps_it() {
    let package = program("host-beside-rocm", "");
    // It stands in for rocBLAS. No AMD GPU is visible, so the real runtime answers 100.
    let library = "#include <stdio.h>\nint hipGetDeviceCount(int *);\n\
                   __attribute__((constructor)) static void ask(void) {\n\
                   int count; printf(\"%d\\n\", hipGetDeviceCount(&count)); }\n";
    package.write("blas.c", library);
    let mut compile = command("cc");
    compile
        .current_dir(&**package)
        .args(["-shared", "-fPIC", "blas.c", "-o", "libblas.so"]);
    let runtime = Prefix::Rocm.join("lib");
    compile.args([format!("-L{runtime}"), format!("-Wl,-rpath,{runtime}")]);
    compile.arg("-lamdhip64").succeeds();

    let link = format!(
        "-Clink-args=-rdynamic -Wl,--no-as-needed {}",
        package.join("libblas.so")
    );
    package.cargo(&["rustc", "--", &link]).succeeds();
    let mut run = command(package.binary());
    with_cxx_library_of(Prefix::Rocm, &mut run);
    // This ROCm and PoCL cannot share a process, for they set up the same LLVM library.
    let printed = Driver::Intel
        .select(without_amd_gpus(&mut run))
        .arg("0.5")
        .succeeds();
    assert_eq!(printed.stdout, "100\n1040\n");
}

#[test]
fn host_code_can_be_linked_straight_to_rocm() {
    let package = program(
        "host-linked-rocm",
        "link-runtime = 'rocm'\ntargets = ['gfx1100']",
    );
    build(&package)
        .env("ROCM_PATH", Prefix::Rocm.join(""))
        .succeeds();
    assert!(needed_libraries(&package.binary()).contains("libamdhip64"));
    let mut run = command(package.binary());
    let printed = Driver::Pocl.select(without_amd_gpus(&mut run)).fails();
    assert_eq!(printed.stdout, "hipGetDeviceCount(&devices) gives 100\n");
}

#[test]
#[cfg_attr(not(chipstar), ignore = "HIP_PATH names no chipStar")]
fn host_code_can_be_linked_straight_to_chipstar() {
    let package = program("host-linked-chipstar", "link-runtime = 'chipstar'");
    build(&package)
        .env("HIP_PATH", tools::chipstar())
        .env("HIPSPV_SDK", "chipstar")
        .succeeds();
    assert!(needed_libraries(&package.binary()).contains("libCHIP"));
    assert_program_is_right(&package, Driver::ChipStar);
}

fn without_amd_gpus(command: &mut Command) -> &mut Command {
    command.env("HIP_VISIBLE_DEVICES", "-1")
}

/// What conda-forge builds may need a newer libstdc++ than the one that the program loads first.
fn with_cxx_library_of(prefix: Prefix, command: &mut Command) -> &mut Command {
    command.env("LD_PRELOAD", prefix.join("lib/libstdc++.so.6"))
}
