//! Sources and manifests as people save them.

use std::fs;

use crate::{KERNEL, ONE_SOURCE, project};

#[test]
fn a_bom_and_crlf_change_nothing() {
    let project = project("sources-saved", ONE_SOURCE);
    let files = [
        ("k.hip", "#include <hip/hip_runtime.h>\n#include \"a.h\"\n/// Adds.\n/// Twice.\n__global__ void k(P p, int *x) { *x = \\\n p.a; }\n".to_owned()),
        ("a.h", "#pragma once\n/** A point. */\nstruct P { int a; };\n".to_owned()),
        ("Cargo.toml", fs::read_to_string(project.join("Cargo.toml")).unwrap()),
    ];
    let save_as = |convert: fn(&str) -> String| {
        for (path, text) in &files {
            project.write(path, convert(text));
        }
        project.build().products
    };
    let clean = save_as(str::to_owned);
    assert!(clean == save_as(|text| format!("\u{feff}{}", text.replace('\n', "\r\n"))));
}

#[test]
fn every_extension_and_odd_path_builds_and_is_watched() {
    let project = project(
        "sources $odd #é 'a' \"b\" [c]",
        "sources = ['in $ide/*.hip', 'in $ide/*.cu', 'in $ide/*.cpp']\ntargets = ['spirv64', 'gfx1100']",
    );
    let names = [
        "a.hip",
        "a.cu",
        "b c.cpp",
        "d#'é.hip.cpp",
        "UPPER.HIP",
        "-e\"=.hip",
    ];
    for (index, name) in names.iter().enumerate() {
        project.write(
            &format!("in $ide/{name}"),
            format!("#include \"h #$é.h\"\n__global__ void k{index}(T *) {{}}\n"),
        );
    }
    project
        .write("in $ide/h #$é.h", "using T = int;\n")
        .write("in $ide/._a.hip", [0, 5, 22, 7]);
    project.write("elsewhere", KERNEL);
    std::os::unix::fs::symlink("../elsewhere", project.join("in $ide/link.hip")).unwrap();

    let built = project.build();
    assert_eq!(built.bundles().len(), names.len() + 1);
    for name in ["k0", "k1", "k2", "k3", "k4", "k5", "fill"] {
        assert!(built.bindings().contains(&format!("fn {name}(")), "{name}");
    }
    let watched = format!(
        "cargo::rerun-if-changed={}\n",
        project.join("in $ide/h #$é.h")
    );
    assert!(built.directives.contains(&watched), "{}", built.directives);
    assert!(
        !project
            .build()
            .ran
            .iter()
            .any(|step| step.starts_with("compile"))
    );
}

#[test]
fn the_runtime_header_is_implied_only_for_a_source_that_needs_it() {
    let project = project(
        "sources-implied",
        "sources = ['*.cu']\ntargets = ['spirv64', 'gfx1100']",
    );
    project
        .write(
            "needs.cu",
            "__global__ void needs(int *x) { x[threadIdx.x] = 1; }",
        )
        .write(
            "own.cu",
            "struct float4 { int own; };\n__global__ void own(float4 *x) { x->own = 1; }",
        );
    assert_eq!(project.build().bundles().len(), 2);
}

#[test]
fn a_warning_cannot_become_a_directive() {
    let project = project("sources-injection", "sources = ['k.hip']");
    project.write(
        "k.hip",
        format!("{KERNEL}#pragma message(\"a\\ncargo::rustc-cfg=b\\rcargo:rustc-cfg=c\")\n"),
    );
    let built = project.build();
    assert!(
        built
            .warnings()
            .iter()
            .any(|line| line.contains("rustc-cfg=b"))
    );
    assert!(
        built
            .directives
            .split(['\n', '\r'])
            .all(|line| !line.starts_with("cargo::rustc-cfg") && !line.starts_with("cargo:r"))
    );
}

#[test]
fn instances_and_names_can_be_asked_for() {
    let settings = "instantiate.'k.hip' = ['ns::sum<float, 256>', 'ns::sum<int, 2>']\nrename.'ns::sum<int, 2>' = 'pairs'";
    let project = project("sources-instances", &format!("{ONE_SOURCE}\n{settings}"));
    project.write(
        "k.hip",
        "namespace ns { template <class T, int N> __global__ void sum(T *x) { *x += N; } }",
    );
    let built = project.build();
    assert!(
        built.bindings().contains("fn pairs("),
        "{}",
        built.bindings()
    );
    let symbol = "_ZN2ns3sumIfLi256EEEvPT_";
    assert!(built.bindings().contains(symbol));
    for target in ["spirv64", "gfx1100"] {
        assert!(
            built
                .image(target)
                .windows(symbol.len())
                .any(|name| name == symbol.as_bytes())
        );
    }
}

#[test]
fn only_sources_that_host_code_needs_get_a_host_pass() {
    let project = project("sources-host-pass", "sources = ['*.hip']");
    project
        .write("alone.hip", KERNEL)
        .write("used.hip", KERNEL.replace("fill(int *x) { *x = 1; }", "used() {}"))
        .write("host.hip", "#include <hip/hip_runtime.h>\n__global__ void used();\nextern \"C\" void run() { used<<<1, 1>>>(); }\n");
    let mut passes = project.build().ran;
    passes.retain(|step| step.starts_with("compile") && step.ends_with("the host"));
    assert_eq!(
        passes,
        [
            "compile host.hip for the host",
            "compile used.hip for the host"
        ]
    );
}

#[test]
fn host_code_can_use_what_only_device_sources_define() {
    let project = project("sources-used-by-host", "sources = ['*.hip']");
    let declaration = "#include <hip/hip_runtime.h>\n\
                       template <class T> __global__ void k(T *);\n\
                       template <class T> struct Box { __host__ __device__ T get(); };\n\
                       __host__ __device__ float root(float);\n";
    for (name, code) in [
        (
            "host",
            "extern \"C\" float run(float *x) { k<<<1, 1>>>(x); return root(Box<int>().get()); }",
        ),
        (
            "member",
            "template <class T> __host__ __device__ T Box<T>::get() { return 2; }\ntemplate struct Box<int>;",
        ),
        (
            "external",
            "template <class T> __global__ void e(T *) {}\ntemplate __global__ void e(int *);",
        ),
        (
            "user",
            "template <class T> __global__ void e(T *) {}\nextern template __global__ void e(int *);\nvoid use(int *x) { e<<<1, 1>>>(x); }",
        ),
        (
            "instance",
            "template <class T> __global__ void k(T *) {}\ntemplate __global__ void k(float *);",
        ),
        // On the host this needs the standard library, which it does not include.
        (
            "maths",
            "__host__ __device__ float root(float x) { return sqrtf(x); }",
        ),
    ] {
        project.write(&format!("{name}.hip"), format!("{declaration}{code}"));
    }
    let ran = project.build().ran;
    for name in ["instance", "member", "external", "maths"] {
        assert!(
            ran.contains(&format!("compile {name}.hip for the host")),
            "{ran:?}"
        );
    }
}

#[test]
fn the_users_headers_are_not_taken_for_hips_or_the_systems() {
    let project = project("sources-own-headers", "");
    project
        .write(
            "inc/hip/own.h",
            "#pragma once\n__global__ void from_header() {}\n",
        )
        .write("k.hip", "#include \"hip/own.h\"\n__global__ void k() {}\n")
        .write("plain.hip", KERNEL);
    for settings in [
        "sources = ['k.hip']\ninclude = ['inc']",
        "sources = ['k.hip']\nflags = ['-Iinc']",
        "sources = ['plain.hip']\nflags = ['-include', 'inc/hip/own.h']",
    ] {
        let built = project.configure(settings).build();
        assert!(built.bindings().contains("fn from_header("), "{settings}");
    }
}

#[test]
fn a_pattern_takes_nothing_from_the_target_folder() {
    let settings = "sources = ['**/*.hip']\ninstantiate.'k.hip' = ['k<int>']";
    let project = project("sources-target-folder", settings);
    project
        .write("k.hip", "template <class T> __global__ void k(T *) {}")
        .write("out/CACHEDIR.TAG", "")
        .write("out/package/p-0.1.0/old.hip", KERNEL);
    let (first, second) = (project.build(), project.build());
    assert!(first.bundles().len() == 1 && first.products == second.products);
    assert!(matches!(second.warnings()[..], [only] if only.contains("rebuilt every time")));
}

#[test]
fn a_generated_header_is_not_watched_by_any_name() {
    let project = project(
        "sources-generated",
        "sources = ['k.hip']\ninclude = ['real']",
    );
    project
        .write("k.hip", format!("#include \"generated.h\"\n{KERNEL}"))
        .write("real/generated.h", "");
    std::os::unix::fs::symlink("real", project.join("out")).unwrap();
    assert!(!project.build().directives.contains("generated.h"));
}

#[test]
fn an_imported_source_gets_its_exporters_flags_for_each_target() {
    let settings = "sources = ['k.hip']\ndefines = ['A=1']\nfor.amd.defines = ['B=2']";
    let mut exporter = project("sources-exporter", settings);
    let source = "#ifndef __AMDGCN__\nconstexpr int B = 3;\n#endif\n\
                  __global__ void k(int *x) { *x = A + B; }";
    exporter.write("k.hip", source);
    let directives = exporter
        .env("CARGO_MANIFEST_LINKS", "sums")
        .build()
        .directives;
    let (_, export) = directives.trim_end().rsplit_once("hipspv_export=").unwrap();

    let mut importer = project(
        "sources-importer",
        "import = ['sums']\ntargets = ['spirv64', 'gfx1100']",
    );
    let built = importer.env("DEP_SUMS_HIPSPV_EXPORT", export).build();
    assert!(built.bindings().contains("fn k("));
}
