//! Which of LLVM's backend and the translators makes SPIR-V, and what it is asked for.

use hipspv_tests::{Built, Project, Run, command, tools};

use crate::{clang_dir, contains, link, project, script, wrap};

/// The optimiser sums this loop in 33 bits.
const KERNEL: &str = r#"extern "C" __attribute__((global)) void k(unsigned *x, int n) {
  unsigned sum = 0;
  for (int i = 0; i < n; i++) sum += i;
  x[0] = sum;
  x[1] = __builtin_bitreverse32(x[1]);
}"#;

/// The same without odd widths.
pub(crate) const PLAIN_KERNEL: &str =
    r#"extern "C" __attribute__((global)) void k(int *x) { *x = 1; }"#;

/// Whether the build ran a translator, which cargo is then told to watch.
fn is_translated(built: &Built) -> bool {
    built.directives.contains("llvm-spirv")
}

/// A project with a chipStar that has recorded `flags`. Its clang and device library are real, but
/// it has no headers and its passes change nothing. The clang notes its arguments in `calls`.
pub(crate) fn with_mock_chipstar(name: &str, version: u32, triple: &str, flags: &str) -> Project {
    let mut project = project(name, "sources = ['*.hip']\ntargets = ['spirv64']");
    let (root, llvm) = (project.join("chip"), project.join("llvm"));
    let (clang, calls) = (clang_dir(version).join("clang"), project.join("calls"));
    let commands = format!("echo \"$*\" >>'{calls}'\nexec '{clang}' \"$@\"");
    script(&project, "llvm/clang", &commands);
    script(&project, "llvm/opt", "cp \"$1\" \"$6\"");
    let info = format!(
        "HIP_PATH={root}\nHIP_RUNTIME=spirv\nHIP_CLANG_PATH={llvm}\nHIP_OFFLOAD_COMPILE_OPTIONS=\
         --offload={triple} {flags} -nohipwrapperinc -include {root}/include/fixups.h"
    );
    let library = format!("chip/lib/hip-device-lib/hipspv-{triple}.bc");
    project
        .write("chip/share/.hipInfo", info)
        .write("chip/include/fixups.h", "")
        .write("chip/lib/libLLVMHipSpvPasses.so", "")
        .write(&library, "");
    let mut compile = command(clang);
    compile.args(["-cc1", "-triple", triple, "-emit-llvm-bc"]);
    compile.arg("-o").arg(project.join(library)).succeeds();
    project.env("HIPSPV_SDK", "chipstar").env("HIP_PATH", root);
    project
}

#[test]
fn chipstars_translator_takes_odd_widths_and_bit_instructions() {
    let project = with_mock_chipstar("emitter-odd-widths", 19, "spirv64", "");
    project.write("k.hip", KERNEL);
    let built = project.build();
    for extension in ["arbitrary_precision_integers", "SPV_KHR_bit_instructions"] {
        assert!(contains(built.image("spirv64"), extension), "{extension}");
    }
}

#[test]
fn chipstars_translator_takes_a_format_outside_the_constant_address_space() {
    let project = with_mock_chipstar("emitter-printf", 19, "spirv64", "");
    let source = r#"extern "C" __attribute__((device)) int printf(const char *, ...);
        __attribute__((global)) void k() { printf("text"); }"#;
    project.write("k.hip", source);
    assert!(contains(project.build().image("spirv64"), "relaxed_printf"));
}

#[test]
fn chipstar_uses_the_backend_only_if_it_or_the_user_says_so() {
    let mut project = with_mock_chipstar("emitter-chipstar-default", 22, "spirv64", "");
    project.write("k.hip", PLAIN_KERNEL);
    assert!(project.error().contains("install llvm-spirv-22"));
    let built = project.env("HIPFLAGS", "-fintegrated-objemitter").build();
    assert!(!is_translated(&built));
}

#[test]
fn chipstars_triple_is_the_one_that_is_linked_and_emitted_with() {
    for (version, minor) in [(22, 2), (23, 2), (23, 3)] {
        let triple = format!("spirv64v1.{minor}-unknown-chipstar");
        let flags = "-fintegrated-objemitter --no-offload-new-driver";
        let mut project = with_mock_chipstar("emitter-triple", version, &triple, flags);
        project
            .write("k.hip", PLAIN_KERNEL)
            .write("other.hip", PLAIN_KERNEL.replace("void k", "void other"));
        let built = project.env("HIPFLAGS", "-fgpu-rdc").build();
        assert_eq!(built.image("spirv64")[5], minor);
        let calls = std::fs::read_to_string(project.join("calls")).unwrap();
        let on_bitcode = Vec::from_iter(calls.lines().filter(|call| call.contains("-x ir")));
        let names_it = |call: &&str| call.contains(&format!("-triple -Xclang {triple} "));
        assert!(on_bitcode.len() == 2 && on_bitcode.iter().all(names_it));
        assert!(!calls.contains("new-driver"));
    }
}

#[test]
fn flags_choose_the_emitter_for_each_target() {
    let settings = "sources = ['k.hip']\ntargets = ['spirv64', 'gfx90a']\ntranslator = true";
    let mut project = project("emitter-flags", settings);
    project.write("k.hip", PLAIN_KERNEL);
    project.env("HIP_CLANG_PATH", clang_dir(22));
    let both = "-fno-integrated-objemitter -Xarch_spirv64 -fintegrated-objemitter";
    let built = project.env("HIPFLAGS", both).build();
    assert!(!is_translated(&built));

    let error = project.env("HIP_CLANG_PATH", clang_dir(19)).error();
    assert!(error.contains("no SPIR-V backend, which a flag asks for"));
    let built = project
        .env("HIPFLAGS", "-fno-integrated-objemitter")
        .build();
    assert!(is_translated(&built));
    project.configure("sources = ['k.hip']");
    let error = project.env("HIP_CLANG_PATH", clang_dir(22)).error();
    assert!(error.contains("has no translator"), "{error}");
}

#[test]
fn rocms_own_translator_is_used_where_its_clang_would_use_it() {
    let settings = "sources = ['k.hip']\ntargets = ['amdgcnspirv']";
    let mut project = project("emitter-amd", settings);
    project.write("k.hip", PLAIN_KERNEL);
    for (version, flags, is_used) in [
        (22, "", true),
        (22, "-use-spirv-backend", false),
        (23, "", false),
        (23, "-no-use-spirv-backend", true),
    ] {
        // No translator reads these versions' bitcode here, so this one only says that it ran.
        let bin = format!("llvm-{version}");
        let name = format!("{bin}/amd-llvm-spirv");
        script(&project, &name, "echo \"AMD's ran\" >&2; exit 1");
        let clang = wrap(&project, &bin, version);
        project.env("HIP_CLANG_PATH", clang).env("HIPFLAGS", flags);
        if is_used {
            assert!(project.error().contains("AMD's ran"), "{version} {flags}");
        } else {
            assert!(!is_translated(&project.build()));
        }
    }
}

#[test]
fn a_machine_with_nothing_but_rocm_builds_spirv64_with_its_translator() {
    let mut project = project("emitter-rocm-alone", "sources = ['k.hip']");
    project.write("k.hip", PLAIN_KERNEL);
    let translator = tools::Prefix::Spirv.join("bin/llvm-spirv-19");
    let translator = link(&project, "rocm/llvm/bin/amd-llvm-spirv", &translator);
    let (clang, nothing) = (wrap(&project, "rocm/llvm/bin", 19), project.join("nothing"));
    project
        .env("HIP_CLANG_PATH", clang)
        .env("HIPSPV_HOME", &nothing)
        .env("PATH", &nothing);
    assert!(project.build().directives.contains(translator.as_str()));
}
