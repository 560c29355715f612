//! Clang 19, 22 and 23.

use hipspv_build::tooling::WorkFolder;
use hipspv_tests::{Crate, Driver, Project, Run, command, tools};

use crate::{MAIN, SUM, TOTAL, clang_dir, project};

#[test]
fn each_clang_makes_spirv_that_runs() {
    let settings = "sources = ['*.hip']\ntargets = ['spirv64', 'gfx90a']";
    let package = Crate::new(
        "each-clang",
        &format!("[package.metadata.hipspv]\n{settings}"),
    );
    package
        .write("src/main.rs", MAIN)
        .write("sum.hip", SUM)
        .write("other.hip", "__global__ void other() {}");
    // Clang 23 comes without the lld that would have to read its bitcode.
    for (version, flags, targets) in [
        (19, "", ""),
        (22, "", ""),
        (23, "", ""),
        (19, "-fgpu-rdc", ""),
        (22, "-fgpu-rdc", ""),
        (23, "-fgpu-rdc", "spirv64"),
    ] {
        let mut build = package.cargo(&["build"]);
        build
            .env("HIP_CLANG_PATH", clang_dir(version))
            .env("HIPFLAGS", flags)
            .env("HIPSPV_TARGETS", targets);
        // Only clang 19 can use Debian's ROCm headers as they are.
        build
            .env("HIPSPV_SDK", if version == 19 { "rocm" } else { "builtin" })
            .succeeds();
        for driver in Driver::OPENCL {
            assert_eq!(
                package.run_on(driver).stdout,
                TOTAL,
                "clang {version} {flags} on {driver:?}"
            );
        }
    }
}

/// The kernels' metadata and instructions.
fn disassembled(project: &Project, file: &str) -> String {
    let run = |tool, flags: &[&str]| {
        command(tools::llvm(tool))
            .args(flags)
            .arg(project.join(file))
            .succeeds()
            .stdout
    };
    let code = run("llvm-objdump", &["-d", "--no-leading-addr"]);
    // Addresses depend on the length of the symbol table.
    let code = code
        .lines()
        .skip(3)
        .map(|line| line.split("//").next().unwrap().trim_end());
    let code = Vec::from_iter(code).join("\n") + "\n";
    // Functions from a precompiled header may come in another order.
    let mut functions = Vec::from_iter(code.split("\n\n").map(str::trim));
    functions.sort_unstable();
    // The last one has the padding after it, and clang's own stubs come last.
    functions.retain(|function| !function.starts_with("<__cxa_"));
    run("llvm-readelf", &["--notes"]) + &functions.join("\n")
}

#[test]
fn code_objects_are_those_of_the_one_shot_driver() {
    let source = "#include <hip/hip_runtime.h>\n__device__ float scale(float);\n\
                  template <int N> __global__ void __launch_bounds__(128) k(float *x) {\n\
                  __shared__ float s[N]; s[threadIdx.x] = scale(sinf(*x)); __syncthreads(); atomicAdd(x, s[1]); }\n\
                  template __global__ void k<128>(float *);\n";
    let scale = "#include <hip/hip_runtime.h>\n__device__ float scale(float x) { return x * 3; }\n";
    for (version, sdk, rdc) in [
        (19, "rocm", false),
        (19, "rocm", true),
        (22, "rocm", false),
        (22, "builtin", false),
        (22, "builtin", true),
        (23, "builtin", false),
    ] {
        let mut project = project(
            "one-shot",
            &format!("sources = ['*.hip']\ntargets = ['gfx90a:xnack-']\nrdc = {rdc}"),
        );
        if rdc {
            project.write("k.hip", source).write("scale.hip", scale);
        } else {
            project.write("k.hip", format!("{source}{scale}"));
        }
        let built = project
            .env("HIP_CLANG_PATH", clang_dir(version))
            .env("HIPSPV_SDK", sdk)
            .build();
        project.write("ours", built.image("gfx90a:xnack-"));

        let commands = WorkFolder::all_in(&project.join("out"))[0].compile_commands();
        let (clang, arguments) = commands[0].arguments.split_first().unwrap();
        let mut driver = command(clang);
        driver.args(
            arguments
                .iter()
                .filter(|argument| !argument.starts_with("-cuid=")),
        );
        driver
            .arg(format!("-B{}", clang_dir(version.min(22))))
            .arg("-o")
            .arg(project.join("theirs"));
        if rdc {
            driver.arg("--hip-link").arg(&commands[1].file).succeeds();
        } else {
            driver.arg("-c").succeeds();
        }
        let (ours, theirs) = (
            disassembled(&project, "ours"),
            disassembled(&project, "theirs"),
        );
        assert!(ours.contains("s_barrier") && ours.contains(".max_flat_workgroup_size: 128"));
        assert_eq!(ours, theirs, "clang {version}, {sdk}, rdc = {rdc}");
    }
}

/// The device suites are otherwise built with clang 22 alone.
#[test]
fn the_language_suite_passes_with_the_other_clangs() {
    for version in [19, 23] {
        let mut test = hipspv_tests::cargo(hipspv_tests::workspace());
        test.args(["test", "--package=language-suite"])
            .args((version == 19).then_some("--no-default-features"))
            .env("HIP_CLANG_PATH", clang_dir(version))
            .envs([
                ("HIPSPV_TARGETS", "spirv64"),
                ("HIPSPV_TEST_SEEDS", "50..75"),
            ]);
        Driver::Pocl.select(&mut test).succeeds();
    }
}
