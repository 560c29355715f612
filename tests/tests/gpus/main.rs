//! Runs programs on what the drivers of Intel's and Mesa's GPUs offer. `disguise.c` changes the
//! answers of Intel's CPU driver to theirs, and PoCL stands beside it as the machine's CPU.

use std::fs;
use std::process::Command;
use std::sync::LazyLock;

use hipspv_tests::{Crate, Run, command, recording_rocm, tools};

/// The macros of `disguise.c`.
const ARC: &str = "ARC";
const MESA: &str = "MESA";

/// A program that either GPU can run, but for one kernel with doubles.
static PROGRAM: LazyLock<Crate> = LazyLock::new(|| program("gpus", ""));

/// The scenarios, with a second module that holds `more`.
fn program(name: &str, more: &str) -> Crate {
    let settings = "sources = ['kernels.hip', 'more.hip']\ntargets = ['spirv64']";
    let package = Crate::new(name, &format!("[package.metadata.hipspv]\n{settings}"));
    let more = format!("#include <hip/hip_runtime.h>\n__global__ void nothing() {{}}\n{more}");
    package
        .write("src/main.rs", include_str!("scenarios.rs"))
        .write("kernels.hip", include_str!("kernels.hip"))
        .write("more.hip", more)
        .write("disguise.c", include_str!("disguise.c"));
    package.cargo(&["build"]).succeeds();
    for gpu in [ARC, MESA] {
        let flags = ["-shared", "-fPIC", "disguise.c", "-D", gpu, "-o", gpu];
        command("cc").current_dir(&**package).args(flags).succeeds();
    }
    let vendors = "etc/OpenCL/vendors";
    for folder in [
        tools::toolchain(vendors),
        tools::Prefix::Intel.join(vendors),
    ] {
        for file in folder.read_dir_utf8().unwrap().flatten() {
            if file.path().extension() == Some("icd") {
                let copy = format!("vendors/{}", file.file_name());
                package.write(&copy, fs::read(file.path()).unwrap());
            }
        }
    }
    package
}

fn on(gpu: &str, package: &Crate, scenario: &str) -> Command {
    let mut program = command(package.binary());
    program
        .arg(scenario)
        .env("HIPSPV_BACKEND", "opencl")
        .env("OCL_ICD_VENDORS", package.join("vendors"))
        .env("OPENCL_LAYERS", package.join(gpu));
    program
}

fn printed_on(gpu: &str, scenario: &str) -> String {
    on(gpu, &PROGRAM, scenario).succeeds().stdout
}

#[test]
fn chipstar_gives_way_to_opencl_on_a_driver_that_needs_its_modules_fitted() {
    let install = recording_rocm("gpus-chipstar");
    let [from, to] = ["lib/libamdhip64.so", "lib/libCHIP.so"].map(|name| install.join(name));
    fs::rename(from, to).unwrap();
    for (gpu, expected) in [(ARC, "Recording gfx1100\n"), (MESA, "Mesa\n")] {
        let mut program = on(gpu, &PROGRAM, "name");
        program
            .env_remove("HIPSPV_BACKEND")
            .env("HIP_PATH", &*install)
            .envs([("RECORDING_CHIPSTAR", "1"), ("RECORDING_LEVEL_ZERO", "1")]);
        assert_eq!(program.succeeds().stdout, expected);
    }
}

#[test]
fn a_gpu_is_preferred_unless_it_cannot_run_a_module() {
    assert_eq!(printed_on(ARC, "name"), "Arc\n");
    assert_eq!(printed_on(MESA, "name"), "Mesa\n");

    let count = "__global__ void count(unsigned long long *x) { atomicAdd(x, 1); }";
    let choose = "__global__ void choose(int *x, int **chosen) {
        __shared__ int tile[8];
        tile[*x] = 1;
        *chosen = x[1] ? tile : x;
    }";
    // Mesa has neither 64-bit atomics nor generic pointers.
    for more in [count, choose] {
        let package = program("gpus-beyond-mesa", more);
        assert_eq!(on(ARC, &package, "name").succeeds().stdout, "Arc\n");
        let mut on_mesa = on(MESA, &package, "name");
        assert_ne!(on_mesa.succeeds().stdout, "Mesa\n", "{more}");
        let asked_for = on_mesa.env("HIPSPV_DEVICE", "gpu").succeeds();
        assert_eq!(asked_for.stdout, "Mesa\n");
    }
}

#[test]
fn kernels_on_an_arc_use_pinned_and_managed_memory() {
    assert_eq!(printed_on(ARC, "pinned"), "[1.0, 2.0, 3.0]\n");
    let printed = on(ARC, &PROGRAM, "host-memory").succeeds();
    assert_eq!(printed.stdout, "432 110\n");
    for indirect_access in ["0x4200", "0x4201", "0x4202"] {
        assert!(printed.stderr.contains(indirect_access), "{printed:?}");
    }
}

#[test]
fn a_gpu_that_shares_no_memory_says_so() {
    const NOT_SUPPORTED: i32 = 801;
    let printed = printed_on(MESA, "host-memory");
    assert_eq!(printed, format!("-{NOT_SUPPORTED} 000\n"));
    let refusal = on(MESA, &PROGRAM, "pinned").fails().stderr;
    assert!(refusal.contains("passing pinned memory"), "{refusal}");
}

#[test]
fn a_kernel_with_doubles_does_not_hold_up_the_rest_of_its_module() {
    let printed = printed_on(ARC, "precisions");
    assert!(printed.starts_with("[1.5]\n"), "{printed}");
    assert!(printed.contains("needs double precision"), "{printed}");
}

#[test]
fn floats_are_printed_without_doubles() {
    assert_eq!(printed_on(ARC, "print"), "1.25 0.5 7.0 17\n");
}

/// An Arc lays subgroups along `y` if a block's width is not a power of two.
#[test]
fn warps_hold_consecutive_threads_however_the_driver_lays_out_subgroups() {
    printed_on(ARC, "warps");
    let mut along_y = on(ARC, &PROGRAM, "warps-in-a-square");
    along_y.env("SUBGROUPS_ALONG_Y", "1").succeeds();
}

#[test]
fn warps_work_on_a_gpu_that_picks_the_size_of_subgroups_itself() {
    printed_on(MESA, "warps");
}

#[test]
fn variables_tables_and_assertions_work_without_program_scope_variables() {
    for gpu in [ARC, MESA] {
        let printed = printed_on(gpu, "variables");
        let expected = "[421, 1]\n[421, 2]\n[5453, 3]\n";
        assert!(printed.starts_with(expected), "{printed}");
        assert!(printed.contains("index < 3"), "{printed}");
    }
}
