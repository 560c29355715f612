//! ROCm's headers, in Debian's layout and in AMD's.

use std::os::unix::fs::symlink;

use hipspv_tests::tools;

use crate::{SUM, clang_dir, project};

const SETTINGS: &str = "sources = ['k.hip']\ntargets = ['spirv64', 'gfx1030']";

#[test]
fn headers_that_cannot_work_give_way_unless_they_were_asked_for() {
    let mut project = project("rocm-gives-way", SETTINGS);
    project.write("k.hip", SUM);
    project.env("HIP_CLANG_PATH", clang_dir(23));
    let builtin = project.build();

    let auto = project.env("HIPSPV_SDK", "auto").build();
    assert_eq!(
        auto.warnings(),
        ["the ROCm 5.2 headers in /usr cannot compile these sources; using the built-in headers"]
    );
    assert!(auto.bundles() == builtin.bundles());
    assert!(
        project
            .env("HIPSPV_SDK", "rocm")
            .error()
            .contains("/usr/include/hip/")
    );
}

#[test]
fn the_named_install_wins_over_the_distributions() {
    let mut project = project("rocm-named", SETTINGS);
    project
        .write("rocm/include/hip/hip_version.h", "#include_next <hip/hip_version.h>\n#if 0\n#define HIP_VERSION_MAJOR 5\n#define HIP_VERSION_MINOR 2\n#endif\n#define FROM_NAMED\n")
        .write("k.hip", format!("{SUM}#if defined(__AMDGCN__) != defined(FROM_NAMED)\n#error wrong headers\n#endif\n"));
    symlink(
        "/usr/include/hip/amd_detail",
        project.join("rocm/include/hip/amd_detail"),
    )
    .unwrap();
    symlink(
        tools::Prefix::Rocm.join("lib/amdgcn"),
        project.join("rocm/amdgcn"),
    )
    .unwrap();
    let root = project.join("rocm");
    let built = project
        .env("HIPSPV_SDK", "auto")
        .env("ROCM_PATH", &root)
        .build();
    assert!(built.warnings().is_empty());
    assert!(
        built
            .directives
            .contains(&format!("rerun-if-changed={root}/amdgcn/bitcode\n"))
    );
}

#[test]
fn libraries_that_are_too_old_for_a_target_are_passed_over() {
    let mut project = project(
        "rocm-old-libraries",
        "sources = ['k.hip']\ntargets = ['gfx942', 'gfx11-generic']",
    );
    project.write("k.hip", SUM);
    assert_eq!(project.env("HIPSPV_SDK", "rocm").build().bundles().len(), 1);
    let error = project
        .env(
            "HIP_DEVICE_LIB_PATH",
            "/usr/lib/x86_64-linux-gnu/amdgcn/bitcode",
        )
        .error();
    assert!(error.contains("too old"), "{error}");
}

#[test]
fn portable_leaves_out_what_an_older_toolchain_cannot_build() {
    let mut project = project(
        "rocm-portable",
        "sources = ['k.hip']\ntargets = ['portable']",
    );
    project.write("k.hip", SUM);
    let old_libraries = "/usr/lib/x86_64-linux-gnu/amdgcn/bitcode";
    let built = project.env("HIP_DEVICE_LIB_PATH", old_libraries).build();
    let left_out = |name| {
        let start = format!("`portable` leaves out {name}: ");
        built.warnings().iter().any(|it| it.starts_with(&start))
    };
    assert!(left_out("gfx950") && left_out("gfx11-generic") && !left_out("gfx90a"));
    assert!(!built.image("gfx90a").is_empty());

    project.env("HIPFLAGS", "--no-offload-arch=gfx908").build();

    project.env("HIPSPV_PREBUILD_PACKAGES", "p");
    let error = project.env("HIPSPV_PREBUILD", "store").error();
    assert!(error.contains("cannot be stored: `portable`"), "{error}");

    let nowhere = project.join("nowhere");
    let error = project.env("HIP_DEVICE_LIB_PATH", nowhere).error();
    assert!(error.contains("device libraries"), "{error}");
}
