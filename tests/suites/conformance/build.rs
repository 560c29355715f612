//! Turns each table of cases into a kernel, and compiles them for SPIR-V and both AMD wave sizes.

use std::path::PathBuf;
use std::{env, fs};

#[allow(
    dead_code,
    unreachable_pub,
    reason = "only the kernels' text is needed here"
)]
#[path = "src/lib.rs"]
mod suite;

fn main() {
    let out_dir = PathBuf::from(env::var_os("OUT_DIR").unwrap());
    let mut build = hipspv_build::Build::new();
    for table in suite::tables::all() {
        let path = out_dir.join(table.name).with_extension("hip");
        let source = table.source();
        // An untouched file keeps cargo from running this script again.
        if !fs::read_to_string(&path).is_ok_and(|old| old == source) {
            fs::write(&path, source).unwrap();
        }
        build.file(path);
    }
    build
        .file("kernels/atomics.hip")
        .file("kernels/layout.hip")
        .file("kernels/warps.hip")
        .include("kernels")
        .targets(["spirv64", "gfx1100", "gfx90a"])
        .compile("kernels");
}
