//! Static device libraries, as clang's two offload drivers make them.

use hipspv_tests::{Crate, Driver, Folder, Run, command, tools};

use crate::{MAIN, clang_dir, project};

const CALLER: &str = "__device__ int from_old(), from_new(), from_bundle(), from_bitcode();
__global__ void sum(int *total) { *total = from_old() + from_new() + from_bundle() + from_bitcode(); }";

/// Compiles a function of this name that returns `value`.
fn compile(folder: &Folder, name: &str, value: i32, output: &str, flags: &str) {
    folder.write(
        "lib.hip",
        format!("__attribute__((device)) int {name}() {{ return {value}; }}"),
    );
    let mut clang = command(clang_dir(22).join("clang"));
    clang.current_dir(&**folder).args([
        "-x",
        "hip",
        "-nogpuinc",
        "-nogpulib",
        "-fgpu-rdc",
        "-O2",
        "-c",
        "lib.hip",
    ]);
    clang
        .arg(format!("-cuid={name}"))
        .args(flags.split(' '))
        .args(["-o", output])
        .succeeds();
}

#[test]
fn every_kind_of_library_links_for_both_vendors() {
    let package = Crate::new(
        "device-libraries",
        "[package.metadata.hipspv]\nsources = ['k.hip']\ntargets = ['spirv64', 'gfx90a:xnack-']\nrdc = true\n\
         device-libraries = ['libold.a', 'libnew.a']\n\
         for.spirv64.device-libraries = ['spirv.bundle', 'spirv.bc']\nfor.amd.device-libraries = ['amd.bundle', 'amd.bc']",
    );
    package.write("src/main.rs", MAIN).write("k.hip", CALLER);
    for (vendor, target) in [
        ("spirv", "--offload=spirv64"),
        ("amd", "--offload-arch=gfx90a"),
    ] {
        for (kind, value, driver) in [
            ("old", 1, "--no-offload-new-driver"),
            ("new", 20, "--offload-new-driver"),
        ] {
            let object = format!("{kind}-{vendor}.o");
            compile(
                &package,
                &format!("from_{kind}"),
                value,
                &object,
                &format!("{target} {driver}"),
            );
            command(tools::llvm("llvm-ar"))
                .current_dir(&**package)
                .args(["q", &format!("lib{kind}.a"), &object])
                .succeeds();
        }
        let device_only = format!("{target} --offload-device-only -emit-llvm");
        compile(
            &package,
            "from_bundle",
            300,
            &format!("{vendor}.bundle"),
            &format!("{device_only} --gpu-bundle-output"),
        );
        compile(
            &package,
            "from_bitcode",
            4000,
            &format!("{vendor}.bc"),
            &format!("{device_only} --no-gpu-bundle-output"),
        );
    }
    package.cargo(&["build"]).succeeds();
    assert_eq!(package.run_on(Driver::Pocl).stdout, "4321");
}

#[test]
fn a_library_without_the_target_says_so() {
    let project = project(
        "library-lacks",
        "sources = ['k.hip']\ntargets = ['gfx1100']\nrdc = true\ndevice-libraries = ['lib.o']",
    );
    project.write("k.hip", CALLER);
    compile(&project, "from_old", 1, "lib.o", "--offload-arch=gfx90a");
    assert!(
        project
            .error()
            .contains("lib.o has no relocatable device code for gfx1100")
    );
}

#[test]
fn the_builder_gives_each_target_its_own_macros_and_libraries() {
    let script = r#"fn main() {
        hipspv_build::Build::new().file("k.hip").targets(["spirv64", "gfx90a"]).rdc(true)
            .define_for("spirv64", "PART", "from_spirv").device_library_for("spirv64", "spirv.o")
            .define_for("amd", "PART", "from_amd").device_library_for("gfx90a", "amd.o")
            .define_for("host", "PART", "from_host")
            .compile("kernels");
    }"#;
    let source = "__device__ int PART();\n__global__ void sum(int *total) { *total = PART(); }";
    let package = Crate::new("scoped-builder", "");
    package
        .write("build.rs", script)
        .write("src/main.rs", MAIN)
        .write("k.hip", source);
    compile(&package, "from_spirv", 7, "spirv.o", "--offload=spirv64");
    compile(&package, "from_amd", 8, "amd.o", "--offload-arch=gfx90a");
    package.cargo(&["build"]).succeeds();
    assert_eq!(package.run_on(Driver::Pocl).stdout, "7");
}
