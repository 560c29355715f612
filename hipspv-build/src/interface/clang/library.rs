//! Loads libclang, and calls its functions.

use std::cell::Cell;
use std::sync::{Mutex, PoisonError};

use camino::{Utf8Path, Utf8PathBuf};
use libloading::Library;

use super::Error;
use super::sys::Functions;

/// A loaded libclang.
#[derive(Clone, Copy)]
pub(crate) struct Libclang(&'static Functions);

static LOADED: Mutex<Vec<(Utf8PathBuf, Libclang)>> = Mutex::new(Vec::new());

thread_local! {
    static ACTIVE: Cell<Option<Libclang>> = const { Cell::new(None) };
}

impl Libclang {
    /// Loads the library at `path`, once. It stays loaded, since it installs signal handlers.
    pub(crate) fn load(path: &Utf8Path) -> Result<Self, Error> {
        let mut loaded = LOADED.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some((_, library)) = loaded.iter().find(|(known, _)| known == path) {
            return Ok(*library);
        }
        // SAFETY: the toolchain's libclang runs nothing at its start but LLVM's own set-up.
        let library = unsafe { open(path) }.map_err(|error| Error::Load {
            path: path.to_owned(),
            reason: error.to_string(),
        })?;
        let functions = Functions::find(Box::leak(Box::new(library)));
        let library = Self(Box::leak(Box::new(functions)));
        loaded.push((path.to_owned(), library));
        Ok(library)
    }

    /// Has this thread's calls go to this library from now on.
    pub(super) fn activate(self) {
        ACTIVE.set(Some(self));
    }
}

/// Opens the library at `path`. Windows looks for the libraries that it needs beside it only if it
/// is asked to, and only if the path has no forward slashes.
///
/// # Safety
///
/// As [`Library::new`].
unsafe fn open(path: &Utf8Path) -> Result<Library, libloading::Error> {
    #[cfg(windows)]
    {
        use libloading::os::windows::{self, LOAD_WITH_ALTERED_SEARCH_PATH};
        let path = path.as_str().replace('/', r"\");
        // SAFETY: the caller vouches for the library.
        unsafe { windows::Library::load_with_flags(path, LOAD_WITH_ALTERED_SEARCH_PATH) }
            .map(Into::into)
    }
    #[cfg(not(windows))]
    // SAFETY: the caller vouches for the library.
    unsafe {
        Library::new(path)
    }
}

/// The functions of this thread's library.
pub(super) fn active() -> &'static Functions {
    ACTIVE.get().expect("parsing has activated a library").0
}

/// Calls a function of this thread's library. It must be listed in `sys/functions.rs`.
macro_rules! call {
    ($name:ident($($argument:expr),* $(,)?)) => {
        $crate::interface::clang::library::active()
            .$name
            .expect(concat!("libclang has no ", stringify!($name)))($($argument),*)
    };
}
pub(super) use call;
