//! Where ROCm's runtime is.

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

pub(super) fn load() -> Result<Library, Problem> {
    let within = |folder: PathBuf| NAMES.iter().map(move |name| folder.join(name));
    let named = library::sdk_folders(&["ROCM_PATH", "HIP_PATH"]);
    let mut candidates: Vec<_> = named.into_iter().flat_map(within).collect();

    // Loading ROCm takes time, and brings in a C++ library that can keep an OpenCL driver out.
    // So where it can find no GPU, it is loaded only for a user who points at it.
    let is_hopeless = cfg!(target_os = "linux")
        && !GPU_FILES.iter().any(|file| Path::new(file).exists())
        && !selection::insists_on(Backend::Rocm);
    if is_hopeless {
        candidates.extend(library::search_path().into_iter().flat_map(within));
        return Library::loaded_or_first_of(NAMES, candidates).map_err(|problem| match problem {
            Problem::NotFound { .. } => Problem::NoKernelDriver,
            other => other,
        });
    }
    candidates.extend(NAMES.iter().map(PathBuf::from));
    if cfg!(unix) {
        candidates.extend(within("/opt/rocm/lib".into()));
    }
    Library::loaded_or_first_of(NAMES, candidates)
}
