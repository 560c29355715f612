//! What a user reads when something is wrong.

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
    assert_snapshot!(error(""), @"");
    assert_snapshot!(error("sources = ['kernels/*.hip']"), @"");
    assert_snapshot!(error("sources = ['k.hpi']"), @"");
    assert_snapshot!(error("sources = ['***']"), @"");
    assert_snapshot!(error("sources = ['k.hip']\ninclude = [\"a\\ncargo::rustc-cfg=b\"]"), @"");
    assert_snapshot!(error("sources = ['k.hip']\nimport = ['maths']"), @"");
    assert_snapshot!(error("sources = ['k.hip']\ndevice-libraries = ['k.hip']"), @"");
    assert_snapshot!(error("sources = ['k.hip']\ndevice-libraries = ['k.hip']\nrdc = true"), @"");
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
    assert_snapshot!(error("gfx1010a"), @"");
    assert_snapshot!(error("gfx90a:xnack"), @"");
    assert_snapshot!(error("gfx90a;gfx90a:xnack+"), @"");
    assert_snapshot!(error("gfx1100:xnack+"), @"");
    assert_snapshot!(error("sm_90"), @"");
    assert_snapshot!(error("intel_gpu_pvc"), @"");
}

#[test]
fn sources() {
    let error = |source: &[u8]| error("sources", ONE_SOURCE, source);
    assert_snapshot!(error(b""), @"");
    assert_snapshot!(error(b"template <class T> __global__ void k(T *) {}"), @"");
    assert_snapshot!(error(b"\xff\xfe/\0/\0"), @"");
    assert_snapshot!(error(b"__global__ void k(int *x) {\n  *x = y;\n}\n"), @"");
    assert_snapshot!(error(b"#include \"gone.h\"\n"), @"");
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
    assert_snapshot!(with(&[("HIP_CLANG_PATH", "$CRATE/old")]), @"");
    assert_snapshot!(with(&[("HIP_DEVICE_LIB_PATH", "$CRATE/old")]), @"");
    assert_snapshot!(with(&[("HIPSPV_SDK", "chipstar"), ("PATH", "")]), @"");
    assert_snapshot!(with(&[("HIPSPV_SDK", "cuda")]), @"");
    assert_snapshot!(with(&[("HIPSPV_TRANSLATOR", "1"), ("PATH", "")]), @"");
}

#[test]
fn an_old_clang() {
    let mut project = project("message-old", ONE_SOURCE);
    project.write("k.hip", KERNEL);
    wrap_clang(&mut project, "echo 'Debian clang version 14.0.6' >&2; exit");
    assert_snapshot!(project.error(), @"");
}
