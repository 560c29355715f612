//! Builds the kernels that the manifest lists.

fn main() {
    hipspv_build::Build::from_manifest().compile("kernels");
}
