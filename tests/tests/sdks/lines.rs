//! What `-g` adds to SPIR-V.

use hipspv_tests::tools::Prefix;
use hipspv_tests::{Crate, Driver, Project, Run, command};

use crate::emitters::{PLAIN_KERNEL, with_mock_chipstar};
use crate::{MAIN, SUM, TOTAL, clang_dir, contains, project};

/// Builds with `flags`, has the image validated, and returns its text.
fn disassembled(project: &mut Project, flags: &str) -> String {
    let built = project.env("HIPFLAGS", flags).build();
    assert_eq!(built.warnings(), [""; 0]);
    let image = project.write("image", built.image("spirv64")).join("image");
    let run = |tool| command(Prefix::Spirv.join(tool)).arg(&image).succeeds();
    run("bin/spirv-val");
    run("bin/spirv-dis").stdout
}

/// The line that the first instruction with `text` in it is said to come from.
fn line_of(module: &str, text: &str) -> Option<u32> {
    let (before, _) = module.split_once(text).unwrap();
    let (_, place) = before.rsplit_once("OpLine ")?;
    let line = place.split(' ').nth(1).unwrap().parse().unwrap();
    (!place.contains("OpNoLine")).then_some(line)
}

#[test]
fn each_clang_gives_the_lines_of_the_users_source() {
    let mut project = project("lines", "sources = ['*.hip']\ntargets = ['spirv64']");
    let source = "#include <hip/hip_runtime.h>
        __global__ void k(float *x, int *count) {
          float rounded = rintf(x[threadIdx.x]);
          atomicAdd(count, 1);
          x[0] = rounded;
        }";
    project.write("k é.hip", source);
    for (version, flags) in [(19, "-g"), (22, "-g"), (22, "-g3 -fgpu-rdc"), (23, "-g")] {
        project.env("HIP_CLANG_PATH", clang_dir(version));
        let module = disassembled(&mut project, flags);
        assert!(module.contains("OpString \"k é.hip\""), "{module}");
        let lines = [" rint ", "OpAtomicIAdd", "OpStore"].map(|it| line_of(&module, it));
        assert_eq!(lines, [3, 4, 5].map(Some), "{version} {flags}\n{module}");
    }
    assert!(!disassembled(&mut project, "-g -g0").contains("OpLine"));
}

#[test]
fn a_module_with_lines_runs() {
    let settings = "[package.metadata.hipspv]\nsources = ['k.hip']\nflags = ['-g']";
    let package = Crate::new("lines-run", settings);
    package.write("src/main.rs", MAIN).write("k.hip", SUM);
    package.cargo(&["build"]).succeeds();
    for driver in Driver::OPENCL {
        assert_eq!(package.run_on(driver).stdout, TOTAL, "{driver:?}");
    }
}

#[test]
fn chipstars_code_has_debug_information_only_where_the_backend_makes_it_valid() {
    let backend = "-fintegrated-objemitter";
    for (version, flags, has_it) in [(19, "", false), (22, backend, false), (23, backend, true)] {
        let mut project = with_mock_chipstar("lines-chipstar", version, "spirv64", flags);
        project.write("k.hip", PLAIN_KERNEL);
        let module = disassembled(&mut project, "-g");
        assert_eq!(module.contains("DebugSource"), has_it, "{module}");
    }
}

#[test]
fn amds_spirv_has_debug_information_only_where_the_backend_makes_it_valid() {
    let settings = "sources = ['k.hip']\ntargets = ['amdgcnspirv']\nflags = ['-g']";
    let mut project = project("lines-amd", settings);
    project.write("k.hip", PLAIN_KERNEL);
    for (version, has_it) in [(22, false), (23, true)] {
        let built = project.env("HIP_CLANG_PATH", clang_dir(version)).build();
        let found = contains(built.image("amdgcnspirv"), "NonSemantic.Shader.DebugInfo");
        assert_eq!(found, has_it, "clang {version}");
    }
}
