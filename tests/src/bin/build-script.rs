//! The build script of a crate that keeps its settings in the manifest. Tests of the engine run
//! it as cargo would, which spares them compiling one each.

fn main() {
    hipspv_build::Build::from_manifest().compile("kernels");
}
