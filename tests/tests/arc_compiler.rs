//! Has `ocloc`, the compiler of Intel's GPU driver, build our modules for an Arc. It needs no GPU.

use std::process::Command;
use std::{env, fs};

use camino::{Utf8DirEntry, Utf8Path, Utf8PathBuf};
use hipspv_format::bundle;
use hipspv_format::spirv::{self, Module, Threads};
use hipspv_format::target::Target;
use hipspv_tests::{Folder, Project, Run, command, tools, workspace};
use serde_json::Value;

/// The modules of the suites whose sources use doubles. No other may need them.
const WITH_DOUBLES: &[&str] = &[
    "cases-suite.atomic_builtins_on_floats",
    "cases-suite.unset_value_in_helper",
    "hipspv-conformance.atomics",
    "hipspv-conformance.bfloat16s",
    "hipspv-conformance.double_math",
    "hipspv-conformance.double_rounding",
    "hipspv-conformance.halves",
    "hipspv-conformance.layout",
    "hipspv-conformance.standard_library",
    "hipspv-conformance.vectors",
    "hipspv-conformance.whole_warps",
    "hipspv-suite-bindings.arguments",
    "hipspv-suite-bindings.twin",
    "language-suite.atomics",
    "language-suite.narrow",
    "language-suite.printing",
    "language-suite.shared",
    "language-suite.vectors",
];

/// An Arc A770, which has no doubles.
const ARC: &str = "dg2-g10";

/// A Data Center GPU Max, which has them.
const WITH_FP64: &str = "pvc";

/// The entry points that the runtime gives a GPU's driver: no twins.
fn for_gpu(image: &[u8]) -> Vec<u8> {
    let module = Module::read(image).unwrap();
    module.for_device(image, Threads::InWarps).unwrap().into()
}

/// The command that builds `image` for `device`, with the runtime's options.
fn ocloc(folder: &Folder, name: &str, image: &[u8], device: &str) -> Command {
    let file = format!("{name}.spv");
    folder.write(&file, image);
    let options = "-cl-std=CL3.0 -cl-fp32-correctly-rounded-divide-sqrt";
    let mut ocloc = command("ocloc");
    ocloc
        .current_dir(&**folder)
        .args(["compile", "-spirv_input", "-device", device])
        .args(["-file", &file, "-options", options]);
    ocloc
}

/// Builds the suites as `cargo xtask test` does, which then finds them built. It returns the
/// folders of their fat binaries.
fn build_suites() -> Vec<Utf8PathBuf> {
    let mut cargo = Command::new(env!("CARGO"));
    cargo.current_dir(workspace()).env("HIPSPV_SDK", "builtin");
    cargo.args(["test", "--no-run", "--message-format=json"]);
    let ours = ["CARGO_PKG_", "CARGO_MANIFEST_", "OUT_DIR"];
    for (name, _) in env::vars().filter(|(name, _)| ours.iter().any(|it| name.starts_with(it))) {
        cargo.env_remove(name);
    }
    let suites = workspace().join("tests/suites");
    let mut count = 0;
    for suite in suites.read_dir_utf8().unwrap().flatten() {
        let mut id = command(env!("CARGO"));
        let id = id.current_dir(suite.path()).arg("pkgid").succeeds().stdout;
        cargo.args(["--package", id.trim()]);
        count += 1;
    }
    let messages = cargo.succeeds().stdout;
    let folder_of = |line: &str| {
        let message: Value = serde_json::from_str(line).ok()?;
        let is_suite = message["package_id"].as_str()?.contains("/tests/suites/");
        Some(message["out_dir"].as_str()?.into()).filter(|_| is_suite)
    };
    let folders: Vec<_> = messages.lines().filter_map(folder_of).collect();
    assert_eq!(folders.len(), count);
    folders
}

/// The name and the SPIR-V of each module in the output folder of a build script.
fn modules_in(folder: &Utf8Path) -> Vec<(String, Vec<u8>)> {
    // Cargo names the folder above after the package, and a hash.
    let above = folder.parent().and_then(|it| it.file_name()).unwrap();
    let package = above.rsplit_once('-').unwrap().0;
    let module = |file: Utf8DirEntry| {
        let source = file
            .file_name()
            .strip_suffix(".hipfb")?
            .rsplit('.')
            .next()?;
        let bundle = fs::read(file.path()).unwrap();
        let mut images = bundle::images(&bundle).unwrap().into_iter();
        let (_, image) = images.find(|(it, _)| *it == Target::Spirv)?;
        Some((format!("{package}.{source}"), for_gpu(image)))
    };
    let files = folder.read_dir_utf8().unwrap().flatten();
    let modules: Vec<_> = files.filter_map(module).collect();
    assert!(!modules.is_empty(), "{folder}");
    modules
}

/// The kernels that an Arc cannot have are built for a GPU that can.
#[test]
fn every_kernel_of_the_suites_builds_for_an_arc_unless_it_uses_doubles() {
    let scratch = Folder::new("arc-suites");
    let mut with_doubles = Vec::new();
    for (name, image) in build_suites().iter().flat_map(|it| modules_in(it)) {
        let kernels = Module::read(&image).unwrap().kernels;
        let [single, double] = [false, true].map(|wanted| {
            let chosen = kernels.iter().filter(|it| it.uses_doubles == wanted);
            Vec::from_iter(chosen.map(|it| it.name.as_str()))
        });
        println!(
            "{name}: {} without doubles, {} with",
            single.len(),
            double.len()
        );
        for (device, kept, left_out) in [(ARC, &single, &double), (WITH_FP64, &double, &single)] {
            if !kept.is_empty() {
                let image = spirv::without_kernels(&image, left_out).unwrap();
                ocloc(&scratch, &name, &image, device).succeeds();
            }
        }
        with_doubles.extend((!double.is_empty()).then_some(name));
    }
    with_doubles.sort();
    assert_eq!(with_doubles, WITH_DOUBLES);
}

fn project(name: &str, source: &str) -> Project {
    let settings = "sources = ['k.hip']\ntargets = ['spirv64']";
    let project = Project::new(env!("CARGO_BIN_EXE_build-script"), name, settings);
    project.write("k.hip", format!("#include <hip/hip_runtime.h>\n{source}"));
    project
}

/// How many floating-point multiply-adds the Arc's code for the project's only kernel has.
fn fused_instructions(project: &Project) -> usize {
    let dumps = project.join("dumps");
    let _ = fs::remove_dir_all(&dumps);
    let image = for_gpu(project.build().image("spirv64"));
    ocloc(project, "k", &image, ARC)
        .env("IGC_ShaderDumpEnable", "1")
        .env("IGC_DumpToCustomDir", &dumps)
        .succeeds();
    let mut files = dumps.read_dir_utf8().unwrap().flatten();
    let listing = files.find(|file| file.path().extension() == Some("asm"));
    let listing = fs::read_to_string(listing.unwrap().path()).unwrap();
    let is_fused = |line: &&str| line.contains(" mad ") && line.contains(":f ");
    listing.lines().filter(is_fused).count()
}

const MATRIX_PRODUCT: &str = "
__global__ void multiply(int n, const float *a, const float *b, float *c) {
  __shared__ float left[16][16], right[16][16];
  int x = threadIdx.x, y = threadIdx.y, row = blockIdx.y * 16 + y, column = blockIdx.x * 16 + x;
  float sum = 0;
  for (int start = 0; start < n; start += 16) {
    left[y][x] = a[row * n + start + x];
    right[y][x] = b[(start + y) * n + column];
    __syncthreads();
    for (int k = 0; k < 16; ++k) sum += left[y][k] * right[k][x];
    __syncthreads();
  }
  c[row * n + column] = sum;
}";

#[test]
fn a_matrix_product_has_fused_instructions_unless_contraction_is_off() {
    let mut project = project("arc-product", MATRIX_PRODUCT);
    assert!(fused_instructions(&project) >= 16);
    project.env("HIPFLAGS", "-ffp-contract=off");
    assert_eq!(fused_instructions(&project), 0);
}

#[test]
fn clang_19_and_the_translator_fuse_it_too() {
    let mut project = project("arc-product-19", MATRIX_PRODUCT);
    let translator = tools::Prefix::Spirv.join("bin");
    project
        .env("HIP_CLANG_PATH", "/usr/lib/llvm-19/bin")
        .env("PATH", format!("{translator}:/usr/bin"));
    assert!(fused_instructions(&project) >= 16);
}

#[test]
fn only_what_the_source_lets_be_fused_is() {
    for (body, expected) in [
        ("float product = x[1] * x[2]; *x = x[3] - product;", 1),
        ("*x = __fadd_rn(x[1] * x[2], x[3]);", 0),
        ("*x = __fmul_rn(x[1], x[2]) + x[3];", 0),
        (
            "\n#pragma clang fp contract(off)\n*x = x[1] * x[2] + x[3];",
            0,
        ),
    ] {
        let source = format!("__global__ void k(float *x) {{ {body} }}");
        let fused = fused_instructions(&project("arc-fusing", &source));
        assert_eq!(fused, expected, "{body}");
    }
}

#[test]
fn single_precision_needs_no_doubles_without_optimisation_either() {
    let source = r#"__global__ void k(float *x, int n) {
        printf("%f %g\n", *x, 0.5f);
        *x = erfinvf(x[1]) + normcdff(x[2]) + jnf(n, x[3]) + cyl_bessel_i0f(x[4]) + __frsqrt_rn(x[5]);
    }"#;
    let mut project = project("arc-unoptimised", source);
    let image = for_gpu(project.env("HIPFLAGS", "-O0").build().image("spirv64"));
    ocloc(&project, "k", &image, ARC).succeeds();
}
