//! Compiles the two programs of the run-time benchmark.

use hipspv_build::Build;

fn main() {
    Build::new().file("../bench/saxpy.hip").compile("kernels");
    // Each of this package's programs is linked with both libraries, and has a `main` of its own.
    Build::new()
        .file("../bench/program.hip")
        .define("WITHOUT_MAIN", None)
        .compile("program");
}
