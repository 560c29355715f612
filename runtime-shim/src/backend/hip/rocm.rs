//! Where ROCm's runtime is.

use std::fs::File;
use std::path::{Path, PathBuf};

use crate::backend::library::{self, Library};
use crate::{Backend, Problem, selection};

/// Newest first.
const NAMES: &[&str] = if cfg!(windows) {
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

/// AMD's kernel driver, and its stand-in under WSL.
const GPU_FILES: [&str; 2] = ["/dev/kfd", "/dev/dxg"];

/// The layer of ROCm that needs the kernel driver.
const HSA: &str = "libhsa-runtime64.so.1";

pub(super) fn load() -> Result<Library, Problem> {
    let within = |folder: &Path| Vec::from_iter(NAMES.iter().map(|name| folder.join(name)));
    let mut folders = library::sdk_folders(&["ROCM_PATH", "HIP_PATH"]);

    // ROCm takes time to load, and brings an LLVM and a C++ library that can keep the CPU's driver
    // out. So where it could find no GPU, only a runtime that does without HSA is tried.
    if !can_reach_gpus() && !selection::insists_on(Backend::Rocm) {
        folders.extend(library::search_path());
        folders.retain(|folder| !folder.join(HSA).exists());
        let candidates = folders.iter().flat_map(|folder| within(folder)).collect();
        return Library::loaded_or_first_of(NAMES, candidates).map_err(|problem| match problem {
            Problem::NotFound { .. } => Problem::NoKernelDriver,
            other => other,
        });
    }
    for folder in folders.iter().filter(|folder| folder.join(HSA).exists()) {
        library::check_llvm(folder, Library::loaded("libpocl.so.2"))?;
    }
    let mut candidates: Vec<_> = folders.iter().flat_map(|folder| within(folder)).collect();
    candidates.extend(NAMES.iter().map(PathBuf::from));
    if cfg!(unix) {
        candidates.extend(within("/opt/rocm/lib".as_ref()));
    }
    Library::loaded_or_first_of(NAMES, candidates)
}

/// ROCm's runtime, if it is in this process.
#[cfg(feature = "opencl")]
pub(in crate::backend) fn loaded() -> Option<Library> {
    NAMES.iter().find_map(|name| Library::loaded(name))
}

fn can_reach_gpus() -> bool {
    let opens = |file| File::options().read(true).write(true).open(file).is_ok();
    !cfg!(target_os = "linux") || GPU_FILES.into_iter().any(opens)
}
