fn main() {
    hipspv_build::Build::new()
        .file("kernels/normalize.hip")
        .targets(["spirv64", "gfx1100", "gfx90a"])
        .compile("kernels");
}
