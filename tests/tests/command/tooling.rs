//! `emit`, `compile-commands` and `prebuild`.

use std::fs;

use hipspv_tests::subcommand::hipspv;
use hipspv_tests::{Run, command, tools};

use crate::{KERNEL, with_kernel};

#[test]
fn emit_shows_one_kernel_in_each_form() {
    let package = with_kernel("command-emit", "");
    let other = "__global__ void other(float *x) { *x = 1; }";
    package.write("kernels/fill.hip", format!("{KERNEL}{other}"));
    let emit = |form, kernel| {
        hipspv(
            &package,
            &["emit", form, kernel, "--offload-arch=spirv64,gfx1100"],
        )
    };

    for (form, expected) in [
        ("asm", "global_store_b32"),
        ("llvm-ir", "store i32 7, ptr addrspace(1)"),
        ("spirv", "OpEntryPoint Kernel"),
    ] {
        let code = emit(form, "fill").succeeds().stdout;
        assert!(
            code.contains(expected) && code.contains("_Z4fillPi"),
            "{code}"
        );
        assert!(!code.contains("_Z5other"), "{code}");
    }
    let error = emit("spirv", "absent").fails().stderr;
    assert!(
        error.contains("error: no kernel `absent` is built for spirv64"),
        "{error}"
    );
}

#[test]
fn clangd_understands_a_source_even_if_its_last_build_failed() {
    let package = with_kernel("command-clangd", "");
    let theirs = r#"[{"directory": "/", "file": "/theirs.c", "command": "cc theirs.c"}]"#;
    let source =
        format!("#include <hip/hip_runtime.h>\n{KERNEL}").replace("*x =", "x[threadIdx.x] =");
    package
        .write("compile_commands.json", theirs)
        .write("kernels/fill.hip", source.replace('7', "seven"));
    hipspv(&package, &["compile-commands"]).fails();

    package.write("kernels/fill.hip", source);
    let mut clangd = command(tools::llvm("clangd"));
    clangd
        .current_dir(&**package)
        .args(["--check=kernels/fill.hip", "--tweaks="]);
    let log = clangd.succeeds().stderr;
    assert!(log.contains("Compile command from CDB"), "{log}");

    hipspv(&package, &["compile-commands"]).succeeds();
    let database = fs::read_to_string(package.join("compile_commands.json")).unwrap();
    assert_eq!(database.matches("\"directory\"").count(), 2, "{database}");
    assert!(database.contains("cc theirs.c"), "{database}");
}

#[test]
fn prebuild_stores_code_and_its_check_notices_an_edit() {
    let package = with_kernel("command-prebuild", "");
    let check = || hipspv(&package, &["prebuild", "--check"]);
    check().fails();
    hipspv(&package, &["prebuild"]).succeeds();
    check().env("HIP_CLANG_PATH", "/nowhere").succeeds();
    let code = hipspv(&package, &["emit", "spirv"]).succeeds().stdout;
    assert!(code.contains("_Z4fillPi"), "{code}");

    check().succeeds();
    package.write("kernels/fill.hip", KERNEL.replace('7', "8"));
    let error = check().fails().stderr;
    assert!(error.contains("kernels/fill.hip"), "{error}");
}
