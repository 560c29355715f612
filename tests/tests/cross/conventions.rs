//! The target's headers are found as the cc crate would find them, in every pass.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use hipspv_tests::Project;
use hipspv_tests::tools::{self, Prefix};

/// A project whose kernel and host code both need the header `sdk.h`.
fn project(name: &str, target: &str) -> Project {
    let settings = "sources = ['k.hip']\ntargets = ['spirv64', 'gfx1100']";
    let mut project = Project::new(env!("CARGO_BIN_EXE_build-script"), name, settings);
    project.env("TARGET", target).write(
        "k.hip",
        "#include <hip/hip_runtime.h>\n\
         #include \"sdk.h\"\n\
         __global__ void k(int *out) { *out = from_the_sdk; }\n\
         extern \"C\" int on_host() { return from_the_sdk; }\n",
    );
    project
}

const HEADER: &str = "constexpr int from_the_sdk = 1;\n";

#[test]
fn cargo_xwins_flags_are_understood() {
    let mut project = project("conventions-xwin", "x86_64-pc-windows-msvc");
    project.write("an sdk/sdk.h", HEADER);
    let flags = format!(
        "--target=x86_64-pc-windows-msvc -Wno-unused-command-line-argument -fuse-ld=lld-link \
         /imsvc '{}' /EHsc",
        project.join("an sdk")
    );
    project
        .env("CXX_x86_64_pc_windows_msvc", "clang-cl")
        .env("CXXFLAGS_x86_64_pc_windows_msvc", flags)
        .env("CC_SHELL_ESCAPED_FLAGS", 1)
        .build();
}

#[test]
fn sdkroot_and_sysroots_are_used() {
    for (target, variable, flag) in [
        ("x86_64-apple-darwin", "SDKROOT", ""),
        ("x86_64-unknown-linux-musl", "TARGET_CXXFLAGS", "--sysroot="),
    ] {
        let mut project = project(&format!("conventions-{target}"), target);
        let value = format!("{flag}{}", project.join("sdk"));
        project.write("sdk/usr/include/sdk.h", HEADER);
        project.env(variable, value).build();
    }
}

/// Apple's headers choose types and declarations by these macros.
#[test]
fn every_pass_for_a_mac_knows_that_it_is_for_one() {
    let mut project = project("conventions-target-os", "aarch64-apple-darwin");
    let check = "static_assert(TARGET_OS_MAC && TARGET_OS_OSX && !TARGET_OS_IPHONE);";
    project.write("sdk.h", format!("{check}\n{HEADER}"));
    project.env("HIPSPV_TARGETS", "spirv64 gfx1100 amdgcnspirv");
    for clang in [tools::llvm("clang"), Prefix::Clang23.join("bin")] {
        let built = project.env("HIP_CLANG_PATH", clang).build();
        assert_eq!(built.warnings(), [""; 0]);
    }
}

#[test]
fn a_cross_build_never_gets_this_machines_headers() {
    let project = project("conventions-no-sdk", "x86_64-apple-darwin");
    project.write("sdk.h", format!("#include <unistd.h>\n{HEADER}"));
    assert!(project.error().contains("'unistd.h' file not found"));
}

/// cargo-zigbuild names a script that hides its flags, as this does.
#[test]
fn a_wrapped_compiler_is_asked_once_and_again_when_it_changes() {
    let mut project = project("conventions-wrapper", "aarch64-unknown-linux-gnu");
    let (script, log) = (project.join("wrapper"), project.join("asked"));
    project
        .write("first/sdk.h", HEADER)
        .write("second/sdk.h", "#error the second\n");
    project.env("CXX_aarch64_unknown_linux_gnu", &script);
    let wrap = |folder: &str| {
        let flags = format!(
            "--target=aarch64-linux-gnu -isystem '{}'",
            project.join(folder)
        );
        project.write(
            "wrapper",
            format!("#!/bin/sh\n: >'{log}'\nexec clang++-19 {flags} \"$@\"\n"),
        );
        fs::set_permissions(&script, fs::Permissions::from_mode(0o755)).unwrap();
    };
    wrap("first");
    project.build();
    fs::remove_file(&log).unwrap();
    project.build();
    assert!(!log.exists());

    wrap("second");
    assert!(project.error().contains("the second"));
}
