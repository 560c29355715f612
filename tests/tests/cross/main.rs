//! Builds for every other host, from Linux.

mod conventions;
mod platform;
mod recording;
mod sections;

use std::process::Command;

use camino::{Utf8Path, Utf8PathBuf};
use hipspv_tests::binary::symbols;
use hipspv_tests::{Crate, Run, command};

use self::recording::Recording;
use self::sections::{COFF, ELF, Format, MACH_O};

const MODULES: &str = "[\"launcher.hip\", \"plain.hip\"]";
const LINUX: &str = "x86_64-unknown-linux-gnu";
const ARM_LINUX: &str = "aarch64-unknown-linux-gnu";
const MINGW: &str = "x86_64-pc-windows-gnu";

/// Builds the `portable` fixture for `target`, and checks the sections of its program.
fn link(target: &str, format: &Format) -> Utf8PathBuf {
    let name = format!("cross-{target}");
    let program = platform::build(&Crate::portable(&name, &["rlib"]), &name, target);
    format.check(&program, 2);
    program
}

/// Runs that program, and checks its modules and the arguments of both of its launches.
/// `record` is its struct in hexadecimal with dots for padding, and `size_t` that type's mangling.
fn assert_launches(runtime: &Recording, mut program: Command, record: &str, size_t: char) {
    let sizes = format!("Record={},8,8", record.len() / 2);
    let (printed, launches) = runtime.run(program.env("RECORDING_ARGUMENTS", sizes));
    assert!(printed.starts_with(MODULES), "{printed}");
    let expected = [
        (format!("_Z6add_up6Record{size_t}Pd"), 0),
        (format!("_Z6negateIdEv6Record{size_t}PT_"), 8),
    ];
    assert_eq!(launches.len(), expected.len(), "{printed}");
    for (launch, (kernel, offset)) in launches.iter().zip(expected) {
        let arguments = format!("[{record} 0000000001000000 memory1+{offset}]");
        let expected = format!("{kernel} 1x1x1 1x1x1 shared=0 stream1 {arguments}");
        let is_same = |(found, wanted)| found == wanted || wanted == '.';
        let matches = launch.chars().zip(expected.chars()).all(is_same);
        assert!(
            matches && launch.len() == expected.len(),
            "\n{launch}\n{expected}"
        );
    }
}

/// Builds and runs the C++ program of the `program` fixture, which needs the target's C++ library.
fn assert_cxx_library_works(runtime: &Recording, target: &str, run: fn(&Utf8Path) -> Command) {
    let name = format!("cross-program-{target}");
    let tables = "[package.metadata.hipspv]\nsources = ['*.hip']\ntargets = ['gfx1100']";
    let program = platform::build(
        &Crate::from_fixture("program", &name, tables),
        &name,
        target,
    );
    assert_program_runs(runtime, &mut run(&program));
}

fn assert_program_runs(runtime: &Recording, program: &mut Command) {
    let (printed, launches) = runtime.run(program.arg("0.5"));
    // The sum of 1 to 64: this runtime runs no kernel.
    assert_eq!(printed.trim_end(), "2080");
    assert!(
        launches[0].starts_with("_Z5scalePff 1x1x1 64x1x1"),
        "{launches:?}"
    );
}

#[test]
fn x86_64_linux() {
    link(LINUX, &ELF);
}

#[test]
fn host_code_built_with_rocms_headers_reaches_the_runtime() {
    let tables = "[package.metadata.hipspv]\nsources = ['*.hip']\ntargets = ['gfx1030']";
    let package = Crate::from_fixture("program", "cross-rocm-headers", tables);
    let variables = [
        ("HIP_CLANG_PATH", "/usr/lib/llvm-19/bin"),
        ("HIPSPV_SDK", "rocm"),
    ];
    package.cargo(&["build"]).envs(variables).succeeds();
    let mut program = command(package.binary());
    assert_program_runs(
        &Recording::new(LINUX),
        program.env("RECORDING_DEVICES", "gfx1030"),
    );
}

#[test]
fn a_static_musl_program_says_that_it_can_load_no_driver() {
    let printed = command(link("x86_64-unknown-linux-musl", &ELF))
        .succeeds()
        .stdout;
    assert!(printed.starts_with(MODULES), "{printed}");
    assert!(printed.contains("statically linked"), "{printed}");
}

#[test]
fn aarch64_linux_runs_under_qemu() {
    let runtime = Recording::new(ARM_LINUX);
    let record = "41......34120000feffffffffffffff000000000000e03f";
    assert_launches(
        &runtime,
        platform::qemu(&link(ARM_LINUX, &ELF)),
        record,
        'm',
    );
    assert_cxx_library_works(&runtime, ARM_LINUX, platform::qemu);
}

#[test]
fn windows_runs_under_wine() {
    let runtime = Recording::new(MINGW);
    for target in [MINGW, "x86_64-pc-windows-msvc"] {
        let record = "41..3412feffffff000000000000e03f";
        assert_launches(&runtime, platform::wine(&link(target, &COFF)), record, 'y');
    }
    assert_cxx_library_works(&runtime, MINGW, platform::wine);
}

#[test]
fn macos_links_with_dead_stripping_and_needs_only_the_system() {
    for target in ["aarch64-apple-darwin", "x86_64-apple-darwin"] {
        let program = link(target, &MACH_O);
        let imports = symbols(&program, "--undefined-only");
        assert!(imports.iter().any(|name| name == "_dlopen"));
        let is_ours = |name: &&String| name.contains("hip") || name.starts_with("__Z");
        assert_eq!(imports.iter().find(is_ours), None);
    }
}
