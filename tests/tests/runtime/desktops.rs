//! ROCm on a machine with GPUs that a program has no code for, or only generic code.

use std::fs;
use std::process::Command;

use camino::{Utf8Path, Utf8PathBuf};
use hipspv_tests::{Crate, Folder, Run, command};

use crate::recorded::{ROCM, on_gpus};

const MAIN: &str = r#"
mod kernels { hipspv::include_kernels!("kernels"); }

fn main() -> hipspv::Result<()> {
    let stream = hipspv::Device::open()?.stream()?;
    println!("{}", stream.device());
    unsafe { kernels::idle(&stream, hipspv::Launch::new(1, 1)) }
}"#;

fn program(name: &str, settings: &str) -> Utf8PathBuf {
    let manifest = format!("[package.metadata.hipspv]\nsources = ['idle.hip']\n{settings}");
    let package = Crate::new(name, &manifest);
    package
        .write(
            "idle.hip",
            "#include <hip/hip_runtime.h>\n__global__ void idle() {}",
        )
        .write("src/main.rs", MAIN);
    package.cargo(&["build"]).succeeds();
    package.binary()
}

fn on(gpus: &str, index: usize, program: &Utf8Path) -> Command {
    let mut command = command(program);
    command
        .env("ROCM_PATH", &**ROCM)
        .env("RECORDING_DEVICES", gpus)
        .env("HIPSPV_DEVICE", index.to_string());
    command
}

#[test]
fn a_gpu_without_code_does_not_stop_the_one_beside_it() {
    for gpus in ["gfx1100,gfx1036", "gfx1036,gfx1100"] {
        for scenario in ["add", "require", "host", "reset"] {
            on_gpus(scenario, gpus).succeeds();
        }
    }
}

#[test]
fn a_program_runs_from_a_folder_with_a_space_in_its_name() {
    let folder = Folder::new("runtime my programs");
    let program = folder.join("scenarios");
    fs::hard_link(crate::program(), &program).unwrap();
    on("gfx1100", 0, &program).arg("add").succeeds();
}

#[test]
fn a_card_comes_before_the_gpu_in_the_processor() {
    let program = program("runtime-both", "targets = ['gfx1036', 'gfx1100']");
    for wish in ["", "gpu"] {
        let mut command = on("gfx1036,gfx1100", 0, &program);
        let printed = command.env("HIPSPV_DEVICE", wish).succeeds();
        assert_eq!(printed.stdout, "Recording gfx1100 (rocm)\n");
    }
}

#[test]
fn generic_and_portable_code_need_rocm_6_4_and_do_not_hide_each_other() {
    let program = program(
        "runtime-generic",
        "targets = ['gfx11-generic', 'amdgcnspirv']",
    );
    for gpus in ["gfx1201", "gfx1101", "gfx1201,gfx1101", "gfx1101,gfx1201"] {
        on(gpus, 0, &program).succeeds();
    }
    for (gpu, code) in [("gfx1101", "gfx11-generic"), ("gfx1201", "amdgcnspirv")] {
        let mut on_6_3 = on(gpu, 0, &program);
        let message = on_6_3.env("RECORDING_VERSION", "60342134").fails().stderr;
        let expected = format!("ROCm 6.4 or newer for its `{code}` code");
        assert!(message.contains(&expected), "{message}");
    }
}

#[test]
fn an_older_rocm_uses_the_gpu_that_has_code_of_its_own() {
    let program = program("runtime-older", "targets = ['gfx90a', 'amdgcnspirv']");
    let mut command = on("gfx1100,gfx90a", 0, &program);
    command.env_remove("HIPSPV_DEVICE");
    let printed = command.env("RECORDING_VERSION", "60342134").succeeds();
    assert_eq!(printed.stdout, "Recording gfx90a (rocm)\n");
}

#[test]
fn a_compressed_bundle_runs_on_the_gpus_before_the_first_without_code() {
    let program = program(
        "runtime-compressed",
        "targets = ['gfx1100']\ncompress = true",
    );
    let on = |gpus, index| {
        let mut command = on(gpus, index, &program);
        command.env("RECORDING_COMPRESSED", "gfx1100");
        command
    };
    on("gfx1100,gfx1036", 0).succeeds();
    let message = on("gfx1036,gfx1100", 1).fails().stderr;
    assert!(message.contains("code for `gfx1036` too"), "{message}");
    let message = on("gfx1036", 0).fails().stderr;
    assert!(
        message.contains("add `gfx1036` to its targets"),
        "{message}"
    );
}
