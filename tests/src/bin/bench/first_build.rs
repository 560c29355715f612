//! A new crate's first `cargo build`, against one whose build script uses cc and bindgen.

use std::fs;

use hipspv_tests::{Crate, Run, tools, workspace};

use crate::report::{in_turn, row, time};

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
    let first_build = |package: &Crate, env: &[(&str, &str)]| {
        package.cargo(&["fetch"]).succeeds();
        let _ = fs::remove_dir_all(package.join("target"));
        let mut build = package.cargo(&["build"]);
        build
            .env("CARGO_TARGET_DIR", package.join("target"))
            .env("HIPSPV_CACHE_DIR", package.join("target/cache"));
        build
            .env_remove("CARGO_PROFILE_DEV_DEBUG")
            .env_remove("CARGO_INCREMENTAL")
            .envs(env.iter().copied());
        time(|| build.succeeds())
    };
    let (clang, libraries) = (tools::llvm("clang++"), tools::toolchain("lib"));
    let flags = format!("--rocm-device-lib-path={libraries}/amdgcn/bitcode -include {bridge}");
    let libclang = libraries.join("libclang.so.13");
    let env = [
        ("CXX", clang.as_str()),
        ("CXXFLAGS", &flags),
        ("LIBCLANG_PATH", libclang.as_str()),
    ];
    let [ours, baseline] = in_turn(
        1,
        [&mut || first_build(&ours, &[]), &mut || {
            first_build(&baseline, &env)
        }],
    );
    row(
        "a new crate's first `cargo build`, against cc and bindgen",
        ours,
        baseline,
    );
}
