//! Targets that disagree on an argument stop the build.

use crate::{assert_has, launchers, project};

const TARGETS: &str = "targets = ['spirv64', 'gfx90a']";

fn error(name: &str, settings: &str, source: &str) -> String {
    project(name, settings, &[("k.hip", source)]).error()
}

#[test]
fn a_field_that_differs_by_target_is_named() {
    let source = "struct Inner { int a;\n#ifdef __gfx90a__\ndouble b;\n#else\nfloat b;\n#endif\n};\n\
                  struct Outer { Inner inner; };\n\
                  __global__ void k(const Outer *outer) {}";
    insta::assert_snapshot!(error("field", TARGETS, source));
}

#[test]
fn a_field_that_one_target_lacks_is_named() {
    let source = "struct P {\n#ifdef __gfx90a__\nint extra;\n#endif\nint n; };\n\
                  __constant__ P settings;";
    insta::assert_snapshot!(error("extra", TARGETS, source));
}

#[test]
fn a_define_for_one_target_is_seen() {
    let settings = format!("{TARGETS}\nfor.gfx90a.defines = ['N=4']");
    let source =
        "#ifndef N\n#define N 2\n#endif\nstruct P { int cells[N]; };\n__global__ void k(P) {}";
    insta::assert_snapshot!(error("define", &settings, source));
}

#[test]
fn a_parameter_that_differs_by_target_is_named() {
    let source = "#ifdef __gfx90a__\nusing real = double;\n#else\nusing real = float;\n#endif\n\
                  __global__ void k(int n, real scale) {}";
    insta::assert_snapshot!(error("parameter", TARGETS, source));
}

#[test]
fn host_code_must_agree_with_the_device() {
    let source = "#include <hip/hip_runtime.h>\n\
                  struct P { long double wide; };\n\
                  __global__ void k(P) {}\n\
                  extern \"C\" void launch() { k<<<1, 1>>>(P{}); }";
    let mut project = project("host", "", &[("k.hip", source)]);
    let error = project.env("TARGET", "x86_64-unknown-linux-gnu").error();
    insta::assert_snapshot!(error);
}

#[test]
fn what_no_kernel_takes_may_differ() {
    let source = "#ifdef __gfx90a__\nconstexpr int WAVE = 64;\n__global__ void amd_only() {}\n\
                  #else\nconstexpr int WAVE = 32;\n#endif\n\
                  struct Lanes { int lane[WAVE]; };\n\
                  __global__ void everywhere() {}";
    let built = project("harmless", TARGETS, &[("k.hip", source)]).build();
    assert_eq!(launchers(built.bindings()), ["amd_only", "everywhere"]);
    assert_has(
        built.bindings(),
        &["// `WAVE` is left out: it depends on the target."],
    );
    assert!(!built.bindings().contains("const WAVE"));
}
