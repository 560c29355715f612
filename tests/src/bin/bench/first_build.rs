//! A new crate's first `cargo build`, against one whose build script uses cc and bindgen.

use std::process::Command;
use std::time::Duration;
use std::{fs, mem};

use hipspv_tests::{Crate, Folder, Run, tools, workspace};

use crate::report::{row, time};

const KERNEL: &str = include_str!("../../../bench/saxpy.hip");

const LAUNCHER: &str = r#"
extern "C" void launch(int n, float a, const float *x, float *y) { saxpy<<<4, 256>>>(n, a, x, y); }"#;

const BASELINE_MANIFEST: &str = "[package]\nname = 'first-baseline'\nedition = '2024'\n[workspace]\n\
                                 [build-dependencies]\nbindgen = '0.73'\ncc = '1'\n";

const BASELINE_SCRIPT: &str = r#"
fn main() {
    let flags = "-xhip --offload-arch=gfx1100 --rocm-path=/usr -D__AMDGCN_WAVEFRONT_SIZE=32 -O3";
    cc::Build::new().cpp(true).file("saxpy.hip").flags(flags.split(' ')).compile("kernels");
    let bindings = bindgen::builder().header("saxpy.h").generate().unwrap();
    bindings.write_to_file(std::env::var("OUT_DIR").unwrap() + "/kernels.rs").unwrap();
}"#;

pub(crate) fn measure() {
    let ours = Crate::new(
        "first-ours",
        "[package.metadata.hipspv]\nsources = ['saxpy.hip']\ntargets = ['gfx1100']",
    );
    ours.write("saxpy.hip", KERNEL).write(
        "src/main.rs",
        "mod kernels { hipspv::include_kernels!(\"kernels\"); }\nfn main() {}",
    );
    let baseline = Crate::new("first-baseline", "");
    baseline
        .write("Cargo.toml", BASELINE_MANIFEST)
        .write("build.rs", BASELINE_SCRIPT)
        .write("saxpy.hip", format!("{KERNEL}{LAUNCHER}"))
        .write(
            "saxpy.h",
            "void launch(int n, float a, const float *x, float *y);",
        )
        .write(
            "src/main.rs",
            "include!(concat!(env!(\"OUT_DIR\"), \"/kernels.rs\"));\nfn main() {}",
        );

    let bridge = workspace().join("hipspv-build/src/toolchain/rocm_bridge.h");
    let (clang, libraries) = (tools::llvm("clang++"), tools::toolchain("lib"));
    let flags = format!("--rocm-device-lib-path={libraries}/amdgcn/bitcode -include {bridge}");
    let libclang = libraries.join("libclang.so.13");
    let env = [
        ("CXX", clang.as_str()),
        ("CXXFLAGS", &flags),
        ("LIBCLANG_PATH", libclang.as_str()),
    ];
    for package in [&ours, &baseline] {
        package.cargo(&["fetch"]).succeeds();
    }
    let ours = from_cold(&mut ours.cargo(&["build"]));
    let baseline = from_cold(baseline.cargo(&["build"]).envs(env));
    let work = "a new crate's first `cargo build`, against cc and bindgen";
    row(work, ours.wall, baseline.wall);
    row("the same, in CPU time", ours.cpu, baseline.cpu);
}

struct Cost {
    wall: Duration,
    cpu: Duration,
}

/// Runs cargo with its usual settings, an empty target folder and an empty cache.
fn from_cold(cargo: &mut Command) -> Cost {
    let target = Folder::new("first-target");
    cargo
        .env("CARGO_TARGET_DIR", &*target)
        .env("HIPSPV_CACHE_DIR", target.join("cache"))
        .env_remove("CARGO_PROFILE_DEV_DEBUG")
        .env_remove("CARGO_INCREMENTAL");
    let before = children_cpu_time();
    let wall = time(|| cargo.succeeds());
    let cpu = children_cpu_time() - before;
    fs::remove_dir_all(&*target).unwrap();
    Cost { wall, cpu }
}

/// The user and system time of all the child processes that have ended, and of theirs.
fn children_cpu_time() -> Duration {
    // SAFETY: `rusage` holds only numbers, and `getrusage` writes only to it.
    let usage = unsafe {
        let mut usage = mem::zeroed();
        assert_eq!(libc::getrusage(libc::RUSAGE_CHILDREN, &mut usage), 0);
        usage
    };
    let duration = |time: libc::timeval| {
        Duration::from_secs(time.tv_sec as u64) + Duration::from_micros(time.tv_usec as u64)
    };
    duration(usage.ru_utime) + duration(usage.ru_stime)
}
