//! Compiles the kernels of the suite.

fn main() {
    hipspv_build::Build::new()
        .files([
            "kernels/basic.hip",
            "kernels/faults.hip",
            "kernels/host.hip",
            "kernels/lifetimes.hip",
        ])
        .compile("kernels");
}
