//! What `warpSize` is in host code.

use hipspv_tests::{Crate, Driver, Project, Run, command};

use crate::recorded::ROCM;

const MIXED: &str = "sources = ['*.hip']\ntargets = ['spirv64', 'gfx90a']";

/// Device code that needs a constant wherever it is parsed.
const CONSTANTS: &str = "#include <hip/hip_runtime.h>
constexpr int lanes = warpSize;
__global__ __launch_bounds__(4 * warpSize) void k(int *x) { __shared__ int s[lanes]; *x = s[*x]; }
extern \"C\" void launch(int *x) { k<<<1, 64>>>(x); }
";

const ASKS: &str = "#include <hip/hip_runtime.h>
__global__ void tile(int *x) { __shared__ int s[warpSize]; *x = s[*x]; }
template <class T> T warps(T threads) { const int size = warpSize; return threads / size; }
extern \"C\" int count(int *x) { if (x) tile<<<1, warpSize>>>(x); return warps(128); }
";

#[test]
fn it_is_the_current_devices() {
    let package = Crate::new(
        "runtime-warps",
        &format!("[package.metadata.hipspv]\n{MIXED}"),
    );
    let main = "hipspv::include_kernels!(\"kernels\");
        fn main() { print!(\"{}\", unsafe { count(std::ptr::null_mut()) }); }";
    package
        .write("constants.hip", CONSTANTS)
        .write("asks.hip", ASKS)
        .write("src/main.rs", main);
    package.cargo(&["build"]).succeeds();
    assert_eq!(package.run_on(Driver::Pocl).stdout, "4");
    let mut on_gpu = command(package.binary());
    on_gpu
        .env("ROCM_PATH", &**ROCM)
        .env("RECORDING_DEVICES", "gfx90a");
    assert_eq!(on_gpu.succeeds().stdout, "2");
}

#[test]
fn it_is_a_constant_only_if_the_targets_agree() {
    let project = Project::new(
        env!("CARGO_BIN_EXE_build-script"),
        "runtime-warp-constant",
        MIXED,
    );
    let source = "#include <hip/hip_runtime.h>
constexpr int lanes = warpSize;
extern \"C\" int count() { return lanes; }
#ifdef SIZE
static_assert(lanes == SIZE);
#endif";
    project.write("k.hip", source);
    let error = project.error();
    assert!(
        error.contains("k.hip:2:") && error.contains("constant"),
        "{error}"
    );

    let anywhere = MIXED.replace("gfx90a", "amdgcnspirv");
    let source = "extern \"C\" int count() { return warpSize; }";
    let portable = Project::new(
        env!("CARGO_BIN_EXE_build-script"),
        "runtime-warp-any",
        &anywhere,
    );
    portable.write("k.hip", format!("#include <hip/hip_runtime.h>\n{source}"));
    portable.build();

    for (targets, size) in [("'spirv64', 'gfx1100'", 32), ("'gfx90a', 'gfx942'", 64)] {
        let settings =
            format!("sources = ['k.hip']\ntargets = [{targets}]\ndefines = ['SIZE={size}']");
        project.configure(&settings).build();
    }
}
