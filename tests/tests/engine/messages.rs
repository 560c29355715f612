//! What a user reads when something is wrong.

use hipspv_tests::tools;
use insta::assert_snapshot;

use crate::{KERNEL, ONE_SOURCE, project, wrap_clang};

/// The error for these settings, in a crate whose `k.hip` holds `source`.
fn error(name: &str, settings: &str, source: impl AsRef<[u8]>) -> String {
    let project = project(&format!("message-{name}"), settings);
    project.write("k.hip", source);
    project.error()
}

#[test]
fn settings() {
    let error = |settings| error("settings", settings, KERNEL);
    assert_snapshot!("unknown_key", error("source = ['k.hip']"));
    assert_snapshot!(error(""), @"error: no sources: call `.file(..)`, or list `sources` in [package.metadata.hipspv]");
    assert_snapshot!(error("sources = ['kernels/*.hip']"), @"error: `kernels/*.hip` matches no file in $CRATE");
    assert_snapshot!(error("sources = ['k.hpi']"), @"error: there is no file $CRATE/k.hpi; did you mean `k.hip`?");
    assert_snapshot!(error("sources = ['***']"), @"error: `***` is not a glob pattern: wildcards are either regular `*` or recursive `**`");
    assert_snapshot!(error("sources = ['k.hip']\ninclude = [\"a\\ncargo::rustc-cfg=b\"]"), @r#"error: the path "$CRATE/a\ncargo::rustc-cfg=b" must be UTF-8 and free of control characters"#);
    assert_snapshot!(error("sources = ['k.hip']\nimport = ['maths']"), @r#"error: nothing to import from `maths`: a crate in [dependencies] must have `links = "maths"` and call `Build::export`"#);
    assert_snapshot!(error("sources = ['k.hip']\ndevice-libraries = ['k.hip']"), @"error: device libraries need `rdc(true)`");
    assert_snapshot!(error("sources = ['k.hip']\ndevice-libraries = ['k.hip']\nrdc = true"), @"error: $CRATE/k.hip is not bitcode, an offload bundle, an object or an archive of those");
}

#[test]
fn the_manual_shows_only_keys_that_exist() {
    for page in ["guide", "settings"] {
        let text =
            std::fs::read_to_string(hipspv_tests::workspace().join(format!("docs/{page}.md")))
                .unwrap();
        let table = text.split("\n[package.metadata.hipspv]\n").nth(1).unwrap();
        let error = error("manual", table.split("```").next().unwrap(), KERNEL);
        assert!(error.contains("matches no file"), "{error}");
    }
}

#[test]
fn targets() {
    let error = |list| {
        error(
            "targets",
            &format!("sources = ['k.hip']\ntargets = ['{list}']"),
            KERNEL,
        )
    };
    assert_snapshot!(error("gfx1010a"), @"error: clang 22 knows no AMD processor `gfx1010a`; did you mean `gfx1010`?");
    assert_snapshot!(error("gfx90a:xnack"), @"error: invalid device target: `xnack` is not one of `xnack+`, `xnack-`, `sramecc+` and `sramecc-`");
    assert_snapshot!(error("gfx90a;gfx90a:xnack+"), @"error: `gfx90a` and `gfx90a:xnack+` conflict: state a feature in every target for gfx90a, or in none");
    assert_snapshot!(error("gfx1100:xnack+"), @"
    error: could not compile k.hip for gfx1100:xnack+
    clang: error: invalid target ID 'gfx1100:xnack+'; format is a processor name followed by an optional colon-delimited list of features followed by an enable/disable sign (e.g., 'gfx908:sramecc+:xnack-')
    ");
    assert_snapshot!(error("sm_90"), @"error: `sm_90` is a CUDA target, which hipspv does not build for; use `spirv64` for an OpenCL driver that takes SPIR-V, or `gfx…` for an AMD GPU");
    assert_snapshot!(error("intel_gpu_pvc"), @"error: `intel_gpu_pvc` is an Intel ahead-of-time target; use `spirv64`, which Intel's driver finishes compiling at run time");
}

#[test]
fn sources() {
    let error = |source: &[u8]| error("sources", ONE_SOURCE, source);
    assert_snapshot!(error(b""), @"error: no kernel, device variable or host code in k.hip; a kernel is a `__global__` function, and a template needs an instance (see `Build::instantiate`)");
    assert_snapshot!(error(b"template <class T> __global__ void k(T *) {}"), @"error: no kernel, device variable or host code in k.hip; a kernel is a `__global__` function, and a template needs an instance (see `Build::instantiate`)");
    assert_snapshot!(error(b"\xff\xfe/\0/\0"), @"error: $CRATE/k.hip is saved as UTF-16; save it as UTF-8");
    assert_snapshot!(error(b"__global__ void k(int *x) {\n  *x = nowhere;\n}\n"), @"
    error: could not compile k.hip for spirv64
    $CRATE/k.hip:2:8: error: use of undeclared identifier 'nowhere'
        2 |   *x = nowhere;
          |        ^~~~~~~
    ");
    assert_snapshot!(error(b"#include \"gone.h\"\n"), @r#"
    error: could not compile k.hip for spirv64
    $CRATE/k.hip:1:10: fatal error: 'gone.h' file not found
        1 | #include "gone.h"
          |          ^~~~~~~~
    "#);
}

#[test]
fn an_undefined_device_function_is_named() {
    let source =
        "__device__ int elsewhere(int);\n__global__ void k(int *x) { *x = elsewhere(*x); }\n";
    for target in ["spirv64", "gfx1100"] {
        for rdc in [false, true] {
            let error = error(
                "undefined",
                &format!("sources = ['k.hip']\ntargets = ['{target}']\nrdc = {rdc}"),
                source,
            );
            assert!(error.contains("elsewhere"), "{error}");
            assert_eq!(error.contains("`rdc(true)`"), !rdc, "{error}");
        }
    }
}

#[test]
fn toolchains() {
    let with = |variables: &[(&str, &str)]| {
        let mut project = project("message-toolchains", ONE_SOURCE);
        project.write("k.hip", KERNEL).write("old/ocml.bc", "");
        for (name, value) in variables {
            let value = value.replace("$CRATE", project.as_str());
            project.env(name, value);
        }
        project.error()
    };
    assert_snapshot!(with(&[("HIP_CLANG_PATH", "$CRATE/old")]), @"
    error: HIP_CLANG_PATH is $CRATE/old, which holds no clang
    name the folder that does, or unset it
    ");
    assert_snapshot!(with(&[("HIP_DEVICE_LIB_PATH", "$CRATE/old")]), @"
    error: no ROCm device libraries for gfx1100
    those in $CRATE/old are too old for it
    name a folder that has them in HIP_DEVICE_LIB_PATH, or run `cargo hipspv setup` for a whole toolchain (it needs no root)
    ");
    assert_snapshot!(with(&[("HIPSPV_SDK", "chipstar"), ("PATH", "")]), @"
    error: the SDK is set to `chipstar`, but there is no chipStar
    name its install in HIP_PATH, or put its `hipconfig` on PATH
    ");
    assert_snapshot!(with(&[("HIPSPV_SDK", "cuda")]), @"error: HIPSPV_SDK is `cuda`, but must be `auto`, `builtin`, `chipstar` or `rocm`");
    assert_snapshot!(with(&[("HIPSPV_TRANSLATOR", "1"), ("HIP_CLANG_PATH", tools::llvm("clang").as_str()), ("PATH", "")]), @"
    error: clang 22 at $HIPSPV_HOME/toolchain/bin/clang has no translator
    install llvm-spirv-22
    ");
}

#[test]
fn an_old_clang() {
    let mut project = project("message-old", ONE_SOURCE);
    project.write("k.hip", KERNEL);
    wrap_clang(&mut project, "echo 'Debian clang version 14.0.6' >&2; exit");
    assert_snapshot!(project.error(), @"
    error: $CRATE/wrapper/clang is clang 14, and hipspv needs 19 or newer
    run `cargo hipspv setup` for a whole toolchain (it needs no root)
    ");
}
