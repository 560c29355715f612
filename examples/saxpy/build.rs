fn main() {
    hipspv_build::Build::new()
        .file("kernels/saxpy.hip")
        .targets(["portable", "native"])
        .compile("kernels");
}
