//! Flags that people bring from `hipcc` and clang, which must mean the same here.

use hipspv_format::bundle;
use hipspv_tests::Built;

use crate::{KERNEL, project};

fn targets(built: &Built) -> String {
    let images = bundle::images(built.bundles()[0]).unwrap();
    Vec::from_iter(images.iter().map(|(target, _)| target.to_string())).join(" ")
}

#[test]
fn flags_add_and_remove_targets() {
    let mut project = project("flags-targets", "sources = ['k.hip']");
    project.write("k.hip", KERNEL);
    for (flags, expected) in [
        (
            "--offload-targets=spirv64-unknown-unknown,amdgcn-amd-amdhsa \
             -Xarch_amdgcn --offload-arch=gfx906",
            "spirv64 gfx906",
        ),
        ("--offload-targets=spirv64-amd-amdhsa", "amdgcnspirv"),
        ("--offload=spirv64v1.2-unknown-chipstar", "spirv64"),
        (
            "--offload-arch=gfx906,gfx1100 --no-offload-arch=gfx1100 --offload-new-driver",
            "gfx906",
        ),
        (
            "--offload-arch=gfx1100 --no-offload-arch=all --offload-arch=gfx906",
            "gfx906",
        ),
    ] {
        let built = project.env("HIPFLAGS", flags).build();
        assert_eq!(targets(&built), expected, "{flags}");
        assert_eq!(built.warnings(), [""; 0]);
    }
    let triple_alone = "--offload-targets=amdgcn-amd-amdhsa";
    let built = project.env("HIPFLAGS", triple_alone).build();
    assert_eq!(targets(&built), "gfx906");
    assert!(built.warnings()[0].contains("name one with `--offload-arch`"));

    project.env("HIPSPV_TARGETS", "gfx906 gfx1100");
    project.env(
        "HIPFLAGS",
        "--offload-arch=gfx90a --no-offload-arch=gfx1100",
    );
    assert_eq!(targets(&project.build()), "gfx906");
}

/// Each pass expects the macros that the driver of clang 23 gives it.
#[test]
fn xarch_gives_a_flag_to_the_passes_that_it_names() {
    let names = [
        "device",
        "host",
        std::env::consts::ARCH,
        "spirv64",
        "amdgcn",
        "amdgcn-amd-amdhsa",
        "spirv64-amd-amdhsa",
        "amdgcnspirv",
        "gfx1100",
        "gfx90a:xnack+",
        "gfx90a",
    ];
    let letters = || 'A'..='K';
    let flags = names.iter().zip(letters());
    let flags: String = flags
        .map(|(name, letter)| format!("-Xarch_{name} -DIS_{letter} "))
        .collect();
    let seen: String = letters()
        .map(|letter| format!("#ifdef IS_{letter}\n\"{letter}\"\n#endif\n"))
        .collect();
    let source = format!(
        r#"#include <hip/hip_runtime.h>
#if !defined(__HIP_DEVICE_COMPILE__)
#define EXPECTED "BC"
#elif defined(__SPIRV__) && defined(__AMDGCN__)
#define EXPECTED "ADGH"
#elif defined(__SPIRV__)
#define EXPECTED "ADG"
#elif defined(__gfx1100__)
#define EXPECTED "AEFI"
static_assert(warpSize == 64);
#else
#define EXPECTED "AEFJ"
#endif
static_assert(__builtin_strcmp(EXPECTED,
{seen}) == 0 && LAST == 2);
__global__ void k() {{}}
extern "C" void on_host() {{}}"#
    );
    let targets = "['spirv64', 'gfx1100', 'gfx90a:xnack+', 'amdgcnspirv']";
    let settings = format!("sources = ['k.hip']\ntargets = {targets}");
    let mut project = project("flags-xarch", &settings);
    project.write("k.hip", source);
    let in_order = "-Xarch_gfx1100 -DLAST=1 -ULAST -DLAST=2";
    let for_others = "-Xarch_gfx1100 -mwavefrontsize64 -Xarch_gfx1030 -mno-wavefrontsize64";
    project.env("HIPFLAGS", format!("{flags} {in_order} {for_others}"));
    assert_eq!(project.build().warnings(), [""; 0]);
}
