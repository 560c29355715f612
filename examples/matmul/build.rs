fn main() {
    hipspv_build::Build::from_manifest().compile("kernels");
}
