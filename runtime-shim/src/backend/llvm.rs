//! Keeps ROCm and PoCL apart where they share an LLVM library. Each brings its own clang, and LLVM
//! aborts when a second one registers its options.

use std::fs;
use std::path::Path;

use super::library::Library;
use crate::driver::Problem;

/// The file names of ROCm's runtime, newest first.
pub(super) const ROCM_LIBRARIES: &[&str] = if cfg!(windows) {
    &["amdhip64_7.dll", "amdhip64_6.dll", "amdhip64.dll"]
} else if cfg!(target_vendor = "apple") {
    &[]
} else {
    &[
        "libamdhip64.so.7",
        "libamdhip64.so.6",
        "libamdhip64.so.5",
        "libamdhip64.so",
    ]
};

/// Refuses the runtime in `folder` if ROCm has its LLVM in use.
pub(super) fn check_against_rocm(folder: &Path) -> Result<(), Problem> {
    check(folder, ROCM_LIBRARIES)
}

/// Refuses the runtime in `folder` if PoCL has its LLVM in use.
pub(super) fn check_against_pocl(folder: &Path) -> Result<(), Problem> {
    check(folder, &["libpocl.so.2"])
}

fn check(folder: &Path, rival_names: &[&str]) -> Result<(), Problem> {
    let Some(rival) = rival_names.iter().find_map(|name| Library::loaded(name)) else {
        return Ok(());
    };
    let files = fs::read_dir(folder).into_iter().flatten().flatten();
    let mut names = files.filter_map(|file| file.file_name().into_string().ok());
    match names.find(|name| name.starts_with("libLLVM.so.") && Library::loaded(name).is_some()) {
        None => Ok(()),
        Some(name) => Err(Problem::Unloadable {
            library: folder.join(name),
            reason: format!(
                "{} has that LLVM in use; choose one of the two with HIPSPV_BACKEND",
                rival.path.display()
            ),
        }),
    }
}
