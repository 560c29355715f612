//! Launches, copies and start-up on PoCL, against bare OpenCL and chipStar.

use std::collections::BTreeMap;
use std::fs;
use std::process::Command;
use std::time::Duration;

use camino::Utf8PathBuf;
use hipspv_format::bundle;
use hipspv_format::target::Target;
use hipspv_tests::{Crate, Driver, Folder, Run, cargo, command, target_dir, tools, workspace};

use crate::builds::chipstar_hipcc;
use crate::report::{in_turn, lone_row, median, row, time};

const ROUNDS: usize = 7;

fn source(name: &str) -> Utf8PathBuf {
    workspace().join("tests/bench").join(name)
}

/// Builds a crate of one source and this `main.rs`, optimised, and returns its binary.
fn program(name: &str, kernels: &str, main: &str) -> Utf8PathBuf {
    let package = Crate::new(
        name,
        &format!(
            "[package.metadata.hipspv]\nsources = ['{kernels}']\ntargets = ['spirv64', 'gfx1100']"
        ),
    );
    package.write("src/main.rs", main);
    package.cargo(&["build", "--release"]).succeeds();
    target_dir().join("release").join(name)
}

fn on(driver: Driver, program: &Utf8PathBuf, arguments: &[&str]) -> Command {
    let mut command = command(program);
    driver
        .select(&mut command)
        .args(arguments)
        .env("CHIP_LOGLEVEL", "off");
    command
}

/// Runs the programs in turn. For each, returns the median of every `name nanoseconds` it prints.
fn readings(programs: &mut [Command]) -> Vec<BTreeMap<String, Duration>> {
    let mut all = vec![BTreeMap::<String, Vec<Duration>>::new(); programs.len()];
    for _ in 0..ROUNDS {
        for (program, readings) in programs.iter_mut().zip(&mut all) {
            for line in program.succeeds().stdout.lines() {
                let (name, nanoseconds) = line.split_once(' ').unwrap();
                let time = Duration::from_secs_f64(nanoseconds.parse::<f64>().unwrap() / 1e9);
                readings.entry(name.to_owned()).or_default().push(time);
            }
        }
    }
    let medians = |readings: BTreeMap<_, _>| {
        readings
            .into_iter()
            .map(|(name, times)| (name, median(times)))
            .collect()
    };
    all.into_iter().map(medians).collect()
}

/// Builds the bare OpenCL program, and writes the SPIR-V in `ours` for it to run.
fn bare_program(ours: &Utf8PathBuf) -> (Utf8PathBuf, Utf8PathBuf) {
    let (bare, spirv, fatbin) = (
        ours.with_extension("bare"),
        ours.with_extension("spv"),
        ours.with_extension("hipfb"),
    );
    command(tools::llvm("llvm-objcopy"))
        .args(["-Obinary", "-j.hip_fatbin"])
        .args([ours, &fatbin])
        .succeeds();
    let fatbin = fs::read(fatbin).unwrap();
    let images = BTreeMap::from_iter(bundle::images(&fatbin).unwrap());
    fs::write(&spirv, images[&Target::Spirv]).unwrap();

    let libraries = tools::toolchain("lib");
    let mut compiler = command("c++");
    compiler.args(["-O3", "-std=c++17", "-o"]).args([
        &bare,
        &source("bare.cpp"),
        &libraries.join("libOpenCL.so.1"),
    ]);
    compiler
        .arg(format!("-I{}", tools::toolchain("include")))
        .arg(format!("-Wl,-rpath,{libraries}"))
        .succeeds();
    (bare, spirv)
}

pub(crate) fn measure() {
    let rust = program(
        "bench-rust",
        source("saxpy.hip").as_str(),
        &fs::read_to_string(source("launch.rs")).unwrap(),
    );
    let hip = program(
        "bench-hip",
        source("program.hip").as_str(),
        "#![no_main]\nmod kernels { hipspv::include_kernels!(\"kernels\"); }",
    );
    let (bare, spirv) = bare_program(&rust);
    let mut programs = vec![
        on(Driver::Pocl, &rust, &["all"]),
        on(Driver::Pocl, &hip, &[]),
        on(Driver::Pocl, &bare, &[spirv.as_str(), "all"]),
    ];
    if crate::has_chipstar() {
        let theirs = hip.with_extension("hipcc");
        chipstar_hipcc()
            .arg(source("program.hip"))
            .arg("-o")
            .arg(&theirs)
            .succeeds();
        programs.push(on(Driver::ChipStar, &theirs, &[]));
    }

    let all = readings(&mut programs);
    for (baseline, name) in all[2..].iter().zip(["bare OpenCL", "chipStar"]) {
        row(
            &format!("host time a launch from Rust, against {name}"),
            all[0]["launch"],
            baseline["launch"],
        );
        row(
            &format!("host time a launch from `<<<>>>`, against {name}"),
            all[1]["launch"],
            baseline["launch"],
        );
        for (work, &time) in baseline.iter().filter(|(work, _)| *work != "launch") {
            row(
                &format!("{work}, against {name}"),
                *all[0].get(work).unwrap_or_else(|| &all[1][work]),
                time,
            );
        }
    }

    row(
        "a reduction by shuffles, against one in shared memory",
        all[1]["shuffles"],
        all[1]["reduce"],
    );
    on_hip_runtime(&rust);

    let start =
        |program, arguments: &[&str]| time(|| on(Driver::Pocl, program, arguments).succeeds());
    let [ours, baseline] = in_turn(
        21,
        [&mut || start(&rust, &["first"]), &mut || {
            start(&bare, &[spirv.as_str(), "first"])
        }],
    );
    row(
        "start to first result, warm, against bare OpenCL",
        ours,
        baseline,
    );
}

/// The whole time of a launch on a runtime whose `hipLaunchKernel` returns at once.
fn on_hip_runtime(program: &Utf8PathBuf) {
    cargo(workspace())
        .args(["build", "--release", "-p", "recording-runtime"])
        .succeeds();
    let double = fs::read(target_dir().join("release/librecording_runtime.so")).unwrap();
    let rocm = Folder::new("bench-rocm");
    rocm.write("lib/libamdhip64.so", double);
    let mut launches = command(program);
    launches
        .arg("launch")
        .env("HIPSPV_BACKEND", "rocm")
        .env("ROCM_PATH", rocm.as_str());
    lone_row(
        "our cost a launch on top of a HIP runtime",
        readings(&mut [launches])[0]["launch"],
    );
}

/// Times the constructors: from one that runs before all others, to `main`.
const REGISTRATION_MAIN: &str = r#"
mod kernels { hipspv::include_kernels!("kernels"); }

static START: std::sync::OnceLock<std::time::Instant> = std::sync::OnceLock::new();
extern "C" fn start() { START.get_or_init(std::time::Instant::now); }
#[used]
#[unsafe(link_section = ".init_array.00101")]
static FIRST: extern "C" fn() = start;

fn main() {
    println!("time {}", START.get().unwrap().elapsed().as_nanos());
    assert_eq!(hipspv::modules().len(), 100);
}"#;

pub(crate) fn registration() {
    for (kind, host_code) in [("kernels only", ""), ("with host code", "int host@;\n")] {
        let folder = Folder::new("bench-registration-sources");
        let kernels: String = (0..100)
            .map(|n| format!("__global__ void k@_{n}(int *x) {{ *x = {n}; }}\n"))
            .collect();
        for module in 0..100 {
            folder.write(
                &format!("m{module}.hip"),
                format!("#include <hip/hip_runtime.h>\n{kernels}{host_code}")
                    .replace('@', &module.to_string()),
            );
        }
        let binary = program(
            "bench-registration",
            folder.join("*.hip").as_str(),
            REGISTRATION_MAIN,
        );
        lone_row(
            &format!("registering 100 modules with 10,000 kernels, {kind}"),
            readings(&mut [command(binary)])[0]["time"],
        );
    }
}
