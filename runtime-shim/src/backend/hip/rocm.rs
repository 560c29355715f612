//! Where ROCm's runtime is.

use std::fs::File;
use std::path::{Path, PathBuf};

use crate::backend::library::Library;
use crate::backend::llvm::ROCM_LIBRARIES;
use crate::backend::{library, llvm};
use crate::driver::Problem;

/// AMD's kernel driver, and its stand-in under WSL.
const GPU_FILES: [&str; 2] = ["/dev/kfd", "/dev/dxg"];

/// The layer of ROCm that needs the kernel driver.
const HSA: &str = "libhsa-runtime64.so.1";

pub(super) fn load(is_demanded: bool) -> Result<Library, Problem> {
    let within =
        |folder: &Path| Vec::from_iter(ROCM_LIBRARIES.iter().map(|name| folder.join(name)));
    let mut folders = library::sdk_folders(&["ROCM_PATH", "HIP_PATH"]);

    // ROCm takes time to load, and brings an LLVM and a C++ library that can keep the CPU's driver
    // out. So where it could find no GPU, only a runtime that does without HSA is tried.
    if !can_reach_gpus() && !is_demanded {
        folders.extend(library::search_path());
        folders.retain(|folder| !folder.join(HSA).exists());
        let candidates = folders.iter().flat_map(|folder| within(folder)).collect();
        return Library::loaded_or_first_of(ROCM_LIBRARIES, candidates).map_err(|problem| {
            match problem {
                Problem::NotFound { .. } => Problem::NoKernelDriver,
                other => other,
            }
        });
    }
    for folder in folders.iter().filter(|folder| folder.join(HSA).exists()) {
        llvm::check_against_pocl(folder)?;
    }
    let mut candidates: Vec<_> = folders.iter().flat_map(|folder| within(folder)).collect();
    candidates.extend(ROCM_LIBRARIES.iter().map(PathBuf::from));
    if cfg!(unix) {
        candidates.extend(within("/opt/rocm/lib".as_ref()));
    }
    Library::loaded_or_first_of(ROCM_LIBRARIES, candidates)
}

fn can_reach_gpus() -> bool {
    let opens = |file| File::options().read(true).write(true).open(file).is_ok();
    !cfg!(target_os = "linux") || GPU_FILES.into_iter().any(opens)
}
