fn main() {
    // The settings are in Cargo.toml, under [package.metadata.hipspv].
    hipspv_build::Build::from_manifest().compile("kernels");
}
