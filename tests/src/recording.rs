//! The stand-in for a GPU's runtime.

use std::env::consts::{DLL_PREFIX, DLL_SUFFIX};
use std::fs;

use crate::{Folder, Run, cargo, target_dir, workspace};

/// A ROCm install, in a folder of this name, that holds the recording runtime.
pub fn recording_rocm(name: &str) -> Folder {
    cargo(workspace())
        .args(["build", "--package=recording-runtime"])
        .succeeds();
    let built = target_dir().join(format!("debug/{DLL_PREFIX}recording_runtime{DLL_SUFFIX}"));
    let root = Folder::new(name);
    root.write("lib/libamdhip64.so", fs::read(built).unwrap());
    root
}
