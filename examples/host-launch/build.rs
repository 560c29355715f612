fn main() {
    hipspv_build::Build::new()
        .file("kernels/normalize.hip")
        .targets(["portable", "native"])
        .compile("kernels");
}
