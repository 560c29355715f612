//! What a new user waits for: a crate's first `cargo build`, `cargo demo` and `cargo install`.
//!
//! The baseline of each is the first build of a crate whose build script uses cc and bindgen.

use std::process::Command;
use std::time::Duration;
use std::{fs, mem};

use hipspv_tests::{Crate, Folder, Run, cargo, tools, workspace};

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

/// The crates of these benchmarks depend on hipspv by path, which makes cargo compile it
/// incrementally. This setting has it compiled as a dependency from a registry or from git is.
const AS_PUBLISHED: &str = "--config=profile.dev.package.'*'.incremental=false";

/// The first build of a crate with one kernel, with the engine and with prebuilt code.
pub(crate) fn crates() {
    let (compiled, prebuilt) = (crate_with_a_kernel("first-ours"), prebuilt_crate());
    let baseline = baseline();
    for (work, package) in [
        ("a new crate's first build", compiled),
        ("the first build of prebuilt kernels", prebuilt),
    ] {
        let published = from_cold(&mut package.cargo(&["build", AS_PUBLISHED]));
        let by_path = from_cold(&mut package.cargo(&["build"]));
        row(work, published.wall, baseline.wall);
        row("the same, in CPU time", published.cpu, baseline.cpu);
        row("the same, with hipspv by path", by_path.cpu, baseline.cpu);
    }
}

/// The two ways in from a fresh clone, on a machine with no toolchain.
pub(crate) fn commands() {
    cargo(workspace()).arg("fetch").succeeds();
    let baseline = baseline();
    let home = Folder::new("first-home");

    let demo = from_cold(cargo(workspace()).arg("demo").env("HIPSPV_HOME", &*home));
    row("`cargo demo`, in CPU time", demo.cpu, baseline.cpu);

    let install = ["install", "--locked", "--path=cargo-hipspv", "--root"];
    let install = from_cold(cargo(workspace()).args(install).arg(&*home));
    row("`cargo install`, in CPU time", install.cpu, baseline.cpu);
    fs::remove_dir_all(&*home).unwrap();
}

fn crate_with_a_kernel(name: &str) -> Crate {
    let settings = "[package.metadata.hipspv]\nsources = ['saxpy.hip']\ntargets = ['gfx1100']";
    let package = Crate::new(name, settings);
    package.write("saxpy.hip", KERNEL).write(
        "src/main.rs",
        "mod kernels { hipspv::include_kernels!(\"kernels\"); }\nfn main() {}",
    );
    package.cargo(&["fetch"]).succeeds();
    package
}

/// A crate that has stored its kernel, and leaves the engine out.
fn prebuilt_crate() -> Crate {
    let name = "first-prebuilt";
    let package = crate_with_a_kernel(name);
    (package.cargo(&["build"]))
        .env("HIPSPV_PREBUILD", "store")
        .env("HIPSPV_PREBUILD_PACKAGES", name)
        .succeeds();
    let manifest = fs::read_to_string(package.join("Cargo.toml")).unwrap();
    let no_engine = "[build-dependencies]\nhipspv-build.default-features = false";
    package.write(
        "Cargo.toml",
        manifest.replace("[build-dependencies]", no_engine),
    );
    package
}

fn baseline() -> Cost {
    let package = Crate::new("first-baseline", "");
    package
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
    package.cargo(&["fetch"]).succeeds();

    let bridge = workspace().join("hipspv-build/src/toolchain/rocm_bridge.h");
    let libraries = tools::toolchain("lib");
    let flags = format!("--rocm-device-lib-path={libraries}/amdgcn/bitcode -include {bridge}");
    from_cold(
        (package.cargo(&["build"]))
            .env("CXX", tools::llvm("clang++"))
            .env("CXXFLAGS", flags)
            .env("LIBCLANG_PATH", libraries.join("libclang.so.13")),
    )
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
