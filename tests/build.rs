//! Sets `cfg(chipstar)` when `HIP_PATH` names a chipStar install, for the tests that need one.

use std::{env, fs, path::Path};

fn main() {
    println!("cargo::rerun-if-env-changed=HIP_PATH");
    println!("cargo::rustc-check-cfg=cfg(chipstar)");
    let root = env::var_os("HIP_PATH").unwrap_or_default();
    let info = fs::read_to_string(Path::new(&root).join("share/.hipInfo"));
    if info.is_ok_and(|info| info.contains("HIP_RUNTIME=spirv")) {
        println!("cargo::rustc-cfg=chipstar");
    }
}
