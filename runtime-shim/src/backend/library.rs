//! Loads a runtime's shared library, never from the current directory.

use std::ffi::{CStr, c_void};
use std::path::{Path, PathBuf};
use std::{env, mem, ptr};

use crate::driver::Problem;

const SEARCH_VARIABLE: &str = if cfg!(target_vendor = "apple") {
    "DYLD_LIBRARY_PATH"
} else {
    "LD_LIBRARY_PATH"
};

/// A library that is unloaded on drop.
pub(crate) struct Library {
    pub(super) path: PathBuf,
    handle: libloading::Library,
}

impl Library {
    /// Loads the first of `candidates` that can be. Each is an absolute path, or a bare name for
    /// the system to search for.
    pub(super) fn first_of(candidates: Vec<PathBuf>) -> Result<Self, Problem> {
        can_load()?;
        let mut unloadable = None;
        for path in candidates.iter().filter(|path| is_worth_trying(path)) {
            match open(path) {
                Ok(handle) => {
                    let path = path.clone();
                    return Ok(Self { path, handle });
                }
                Err(error) if path.is_absolute() || !means_absent(&error, path) => {
                    unloadable.get_or_insert(Problem::Unloadable {
                        library: path.clone(),
                        reason: error.to_string(),
                    });
                }
                Err(_) => {}
            }
        }
        Err(unloadable.unwrap_or(Problem::NotFound { tried: candidates }))
    }

    /// The library that the program already has under one of `names`, since a second copy of a
    /// runtime would share nothing with it. Otherwise as [`first_of`](Self::first_of).
    pub(super) fn loaded_or_first_of(
        names: &[&str],
        candidates: Vec<PathBuf>,
    ) -> Result<Self, Problem> {
        let loaded = names.iter().find_map(|name| Self::loaded(name));
        loaded.map_or_else(|| Self::first_of(candidates), Ok)
    }

    pub(super) fn loaded(name: &str) -> Option<Self> {
        can_load().ok()?;
        let handle = open_if_loaded(name).ok()?;
        Some(Self {
            path: name.into(),
            handle,
        })
    }

    /// The address of a function, or null.
    pub(super) fn symbol(&self, name: &CStr) -> *const c_void {
        // SAFETY: an address is a pointer, whatever it is the address of.
        let symbol = unsafe { self.handle.get::<*const c_void>(name.to_bytes_with_nul()) };
        symbol.map_or(ptr::null(), |address| *address)
    }

    /// The problem that this library has no function `name`.
    pub(super) fn lacks(&self, name: &CStr) -> Problem {
        Problem::Unloadable {
            library: self.path.clone(),
            reason: format!("it has no {}", name.to_string_lossy()),
        }
    }
}

pub(super) fn can_load() -> Result<(), Problem> {
    let is_static = cfg!(all(target_os = "linux", target_feature = "crt-static"));
    if is_static {
        Err(Problem::StaticProgram)
    } else {
        Ok(())
    }
}

/// Where an install keeps its shared libraries.
pub(super) fn libraries_of(root: &Path) -> PathBuf {
    root.join(if cfg!(windows) { "bin" } else { "lib" })
}

/// The library folders of the installs that these variables name.
pub(super) fn sdk_folders(variables: &[&str]) -> Vec<PathBuf> {
    let roots = variables.iter().filter_map(env::var_os).map(PathBuf::from);
    roots
        .filter(|root| root.is_absolute())
        .map(|root| libraries_of(&root))
        .collect()
}

/// The folders of the system's variable for libraries, but for those that depend on the current
/// directory.
pub(super) fn search_path() -> Vec<PathBuf> {
    let list = env::var_os(SEARCH_VARIABLE).unwrap_or_default();
    env::split_paths(&list)
        .filter(|folder| folder.is_absolute())
        .collect()
}

fn is_worth_trying(path: &Path) -> bool {
    if path.is_absolute() {
        return path.is_file();
    }
    // dyld looks for a bare name in the current directory. ELF loaders do when an entry of
    // LD_LIBRARY_PATH is relative or empty, as `LD_LIBRARY_PATH=x:$LD_LIBRARY_PATH` leaves one.
    let list = env::var_os(SEARCH_VARIABLE).filter(|list| !list.is_empty());
    let folders = list.iter().flat_map(env::split_paths);
    let mut from_here = folders.chain(cfg!(target_vendor = "apple").then(PathBuf::new));
    let is_planted = |folder: PathBuf| folder.is_relative() && folder.join(path).exists();
    path.components().count() == 1 && (cfg!(windows) || !from_here.any(is_planted))
}

/// Whether a bare name failed for its own absence, and not for that of something it needs.
fn means_absent(error: &libloading::Error, name: &Path) -> bool {
    let message = error.to_string();
    !cfg!(target_env = "gnu") || cfg!(windows) || message.starts_with(&*name.to_string_lossy())
}

#[cfg(unix)]
fn open(path: &Path) -> Result<libloading::Library, libloading::Error> {
    // SAFETY: loading runs the library's constructors, and a GPU runtime is made to be loaded.
    unsafe { libloading::Library::new(path) }
}

#[cfg(unix)]
fn open_if_loaded(name: &str) -> Result<libloading::Library, libloading::Error> {
    use libloading::os::unix as system;

    const RTLD_NOLOAD: i32 = if cfg!(target_vendor = "apple") {
        0x10
    } else {
        0x4
    };
    // SAFETY: nothing is loaded, so nothing runs.
    unsafe { system::Library::open(Some(name), system::RTLD_LAZY | RTLD_NOLOAD) }.map(Into::into)
}

#[cfg(windows)]
fn open_if_loaded(name: &str) -> Result<libloading::Library, libloading::Error> {
    libloading::os::windows::Library::open_already_loaded(name).map(Into::into)
}

#[cfg(windows)]
fn open(path: &Path) -> Result<libloading::Library, libloading::Error> {
    use libloading::os::windows as system;

    // The program's folder and System32, and for a path, the library's own folder.
    let mut places = system::LOAD_LIBRARY_SEARCH_DEFAULT_DIRS;
    if path.is_absolute() {
        places |= system::LOAD_LIBRARY_SEARCH_DLL_LOAD_DIR;
    }
    // SAFETY: loading runs the library's constructors, and a GPU runtime is made to be loaded.
    unsafe { system::Library::load_with_flags(path, places) }.map(Into::into)
}

/// The function at `address`, unless that is null.
///
/// # Safety
///
/// `F` must be the type of a pointer to that function.
pub(super) unsafe fn as_function<F: Copy>(address: *const c_void) -> Option<F> {
    const { assert!(size_of::<F>() == size_of::<*const c_void>()) };
    // SAFETY: promised by the caller.
    (!address.is_null()).then(|| unsafe { mem::transmute_copy(&address) })
}
