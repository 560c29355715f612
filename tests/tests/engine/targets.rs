//! Device targets, and what is made for each.

use hipspv_format::bundle;
use hipspv_tests::{Built, Project, Run, command, tools};

use crate::{KERNEL, project};

fn ids(built: &Built) -> Vec<&str> {
    let table = bundle::table(built.bundles()[0]).unwrap();
    table.iter().skip(1).map(|entry| entry.id).collect()
}

/// The ELF header and metadata of one code object.
fn described(project: &Project, built: &Built, target: &str) -> String {
    project.write("image", built.image(target));
    let readelf = command(tools::llvm("llvm-readelf"))
        .args(["-h", "--notes"])
        .arg(project.join("image"))
        .succeeds();
    readelf
        .stdout
        .split_whitespace()
        .collect::<Vec<_>>()
        .join(" ")
}

#[test]
fn portable_is_a_list_that_flags_can_edit() {
    let project = project(
        "targets-portable",
        "sources = ['k.hip']\ntargets = ['portable', 'native']\nflags = ['--no-offload-arch=gfx908']",
    );
    project.write("k.hip", KERNEL);
    let built = project.build();
    let has = |name| ids(&built).iter().any(|id| id.ends_with(name));
    assert!(has("spirv64----generic") && has("gfx942") && has("gfx12-generic") && !has("gfx908"));
    assert!(built.warnings().is_empty());
}

#[test]
fn every_kind_of_target_shares_one_bundle() {
    let project = project(
        "targets-kinds",
        "sources = ['k.hip']\n\
         targets = ['amdgcnspirv;gfx90a:xnack+;gfx90a:xnack-', 'gfx11-generic gfx1030', 'spirv64']\n\
         for.gfx1030.flags = ['-mwavefrontsize64']\nfor.amd.defines = ['V=1']\nfor.spirv64.defines = ['V=2']",
    );
    project.write(
        "k.hip",
        "#include <hip/hip_runtime.h>\n__global__ void k(float *x) { *x = sinf(*x) + V * warpSize; }\n",
    );
    let built = project.build();
    assert_eq!(
        ids(&built),
        [
            "hip-spirv64----generic",
            "hipv4-amdgcn-amd-amdhsa--gfx1030",
            "hipv4-amdgcn-amd-amdhsa--gfx11-generic",
            "hipv4-amdgcn-amd-amdhsa--gfx90a:xnack-",
            "hipv4-amdgcn-amd-amdhsa--gfx90a:xnack+",
            "hip-spirv64-amd-amdhsa--amdgcnspirv",
        ]
    );
    for (target, facts) in [
        ("gfx1030", ["ABI Version: 3", ".wavefront_size: 64"]),
        ("gfx11-generic", ["ABI Version: 4", ".wavefront_size: 32"]),
        ("gfx90a:xnack+", ["gfx90a, xnack+", ".wavefront_size: 64"]),
    ] {
        let description = described(&project, &built, target);
        assert!(
            facts.iter().all(|fact| description.contains(fact)),
            "{description}"
        );
    }
}

#[test]
fn the_variable_replaces_the_targets_and_no_gpu_is_needed() {
    let mut project = project(
        "targets-variable",
        "sources = ['k.hip']\ntargets = ['gfx90a']",
    );
    project.write("k.hip", KERNEL);
    assert_eq!(
        ids(&project.env("HIPSPV_TARGETS", "gfx1100").build()),
        ["hipv4-amdgcn-amd-amdhsa--gfx1100"]
    );
    // With no AMD GPU this is `spirv64`.
    assert!(!ids(&project.env("HIPSPV_TARGETS", "native").build()).is_empty());
}

#[test]
fn only_bundles_for_amd_alone_are_compressed() {
    let mut project = project(
        "targets-compress",
        "sources = ['k.hip']\ntargets = ['gfx90a', 'gfx1100']\ncompress = true",
    );
    project.write("k.hip", KERNEL);
    assert!(project.build().bundles()[0].starts_with(b"CCOB\x02\0"));
    let listing = command(tools::llvm("clang-offload-bundler"))
        .args(["-list", "-type=o", "-input"])
        .arg(project.join("out/kernels.k.hipfb"))
        .succeeds();
    assert!(listing.stdout.contains("gfx90a") && listing.stdout.contains("gfx1100"));
    assert!(
        project
            .env("HIPSPV_TARGETS", "spirv64,gfx90a")
            .build()
            .bundles()[0]
            .starts_with(bundle::MAGIC)
    );
}

#[test]
fn linking_device_code_warns_of_nothing() {
    let project = project(
        "targets-rdc",
        "sources = ['*.hip']\ntargets = ['spirv64', 'gfx1100', 'amdgcnspirv']\nrdc = true",
    );
    project
        .write("a.hip", KERNEL)
        .write("b.hip", KERNEL.replace("fill", "other"));
    assert_eq!(project.build().warnings(), [""; 0]);
}

#[test]
fn debug_information_goes_only_where_it_is_valid() {
    let project = project(
        "targets-debug",
        "sources = ['k.hip']\ntargets = ['spirv64', 'gfx1100']\nflags = ['-g']",
    );
    project.write("k.hip", KERNEL);
    let built = project.build();
    assert!(
        built
            .image("gfx1100")
            .windows(11)
            .any(|name| name == b".debug_info")
    );
    project.write("k.spv", built.image("spirv64"));
    command(tools::Prefix::Spirv.join("bin/spirv-val"))
        .arg(project.join("k.spv"))
        .succeeds();
}

#[test]
fn amd_gpus_get_instructions_that_are_right_for_the_memory_and_the_wave() {
    let mut project = project(
        "targets-instructions",
        "sources = ['k.hip']\ntargets = ['gfx90a', 'gfx1100']\n\
         for.gfx1100.flags = ['-mwavefrontsize64']",
    );
    project.env("HIPSPV_SDK", "builtin").write(
        "k.hip",
        "#include <hip/hip_runtime.h>
        #define KERNEL(name, Type, call) \\
          extern \"C\" __global__ void name(Type *all) { Type *x = all + threadIdx.x; call; }
        KERNEL(add, double, atomicAdd(x, 1))
        KERNEL(add_unsafely, float, unsafeAtomicAdd(x, 1))
        KERNEL(count, int, atomicAdd(x, 1))
        KERNEL(mark, int, atomicOr(x, 1))
        KERNEL(mark_for_all, int, atomicOr_system(x, 1))
        KERNEL(swap, int, *x = __shfl_xor(*x, 32))",
    );
    let built = project.build();
    for (target, kernel, instruction) in [
        ("gfx90a", "add", "atomic_cmpswap"),
        ("gfx90a", "count", "atomic_add "),
        ("gfx90a", "add_unsafely", "atomic_add_f32"),
        ("gfx90a", "mark", "atomic_or"),
        ("gfx90a", "mark_for_all", "atomic_cmpswap"),
        ("gfx90a", "swap", "ds_bpermute"),
        ("gfx1100", "swap", "v_readlane"),
    ] {
        let image = project.write("image", built.image(target)).join("image");
        let only = format!("--disassemble-symbols={kernel}");
        let code = hipspv_tests::binary::llvm("llvm-objdump", &[&only], &image);
        assert!(code.contains(instruction), "{target}: {code}");
    }
}
