//! A safe view of the parts of libclang that reading needs.

mod cursor;
mod ty;
mod unit;

use std::env;
use std::ffi::{CStr, c_int, c_longlong, c_uint};
use std::sync::{Arc, PoisonError, RwLock};

use camino::{Utf8Path, Utf8PathBuf};
use clang_sys::{CXString, SharedLibrary};

use super::Error;
pub(super) use cursor::{Cursor, Evaluation};
pub(super) use ty::Ty;
pub(super) use unit::File;

/// A loaded libclang.
#[derive(Clone, Debug)]
pub(crate) struct Libclang(Arc<SharedLibrary>);

/// The libraries loaded so far. Loading one changes the environment, which the others read when
/// they start to parse, so parsing holds this too.
static LOADED: RwLock<Vec<(Utf8PathBuf, Libclang)>> = RwLock::new(Vec::new());

impl Libclang {
    /// Loads the library at `path`, once. It stays loaded, since it installs signal handlers.
    pub(crate) fn load(path: &Utf8Path) -> Result<Self, Error> {
        /// The only way to give clang-sys a path.
        const VARIABLE: &str = "LIBCLANG_PATH";

        let find = |loaded: &[(Utf8PathBuf, Self)]| {
            let found = loaded.iter().find(|(known, _)| known == path);
            found.map(|(_, library)| library.clone())
        };
        if let Some(library) = find(&LOADED.read().unwrap_or_else(PoisonError::into_inner)) {
            return Ok(library);
        }
        let mut loaded = LOADED.write().unwrap_or_else(PoisonError::into_inner);
        if let Some(library) = find(&loaded) {
            return Ok(library);
        }
        let previous = env::var_os(VARIABLE);
        // SAFETY: Rust code reads the environment under the lock that these calls take, and the
        // only other code that the engine runs in this process is libclang, which `LOADED` holds off.
        let library = unsafe {
            env::set_var(VARIABLE, path);
            let library = clang_sys::load_manually();
            match previous {
                Some(value) => env::set_var(VARIABLE, value),
                None => env::remove_var(VARIABLE),
            }
            library
        };
        let library = Self(Arc::new(library.map_err(|reason| Error::Load {
            path: path.to_owned(),
            reason,
        })?));
        loaded.push((path.to_owned(), library.clone()));
        Ok(library)
    }

    /// Runs `parse`, in which clang-sys, and so bindgen, call this library. They go on calling it
    /// on this thread afterwards.
    pub(crate) fn activate<T>(&self, parse: impl FnOnce() -> T) -> T {
        let _environment = LOADED.read().unwrap_or_else(PoisonError::into_inner);
        clang_sys::set_library(Some(Arc::clone(&self.0)));
        parse()
    }
}

/// Conversion from what a libclang function returns.
trait FromRaw<Raw> {
    fn from_raw(raw: Raw) -> Self;
}

impl FromRaw<CXString> for String {
    fn from_raw(raw: CXString) -> Self {
        // SAFETY: `raw` is fresh from libclang. Its text is null or NUL-terminated, and is copied
        // before it is freed.
        unsafe {
            let pointer = clang_sys::clang_getCString(raw);
            let text = (!pointer.is_null()).then(|| CStr::from_ptr(pointer).to_string_lossy());
            let text = text.unwrap_or_default().into_owned();
            clang_sys::clang_disposeString(raw);
            text
        }
    }
}

impl FromRaw<c_uint> for bool {
    fn from_raw(raw: c_uint) -> Self {
        raw != 0
    }
}

/// Sizes and offsets, which are negative where there is none.
impl FromRaw<c_longlong> for Option<u64> {
    fn from_raw(raw: c_longlong) -> Self {
        raw.try_into().ok()
    }
}

impl FromRaw<c_int> for Option<u64> {
    fn from_raw(raw: c_int) -> Self {
        raw.try_into().ok()
    }
}

impl<T> FromRaw<T> for T {
    fn from_raw(raw: T) -> Self {
        raw
    }
}

/// Defines methods that pass `self.raw` and their arguments to a libclang function.
macro_rules! accessors {
    ($($(#[$doc:meta])* $name:ident($($argument:ident: $ty:ty),*) -> $result:ty = $function:ident;)*) => {$(
        $(#[$doc])*
        pub(crate) fn $name(self, $($argument: $ty),*) -> $result {
            // SAFETY: the lifetime keeps the translation unit alive, and these functions accept
            // any kind of cursor, type or file from it.
            FromRaw::from_raw(unsafe { clang_sys::$function(self.raw, $($argument),*) })
        }
    )*};
}
use accessors;
