//! The per-user folders.

use std::env;
use std::path::{self, Path, PathBuf};

/// The variable that moves [`home`].
pub const HOME_VARIABLE: &str = "HIPSPV_HOME";

/// The variable that moves [`cache`].
pub const CACHE_VARIABLE: &str = "HIPSPV_CACHE_DIR";

/// `HIPSPV_HOME`, or else `.hipspv` in the user's home folder.
pub fn home() -> Option<PathBuf> {
    folder_from(HOME_VARIABLE).or_else(|| Some(env::home_dir()?.join(".hipspv")))
}

/// `HIPSPV_CACHE_DIR`, or else `cache` in [`home`]. Everything in it can be made again.
pub fn cache() -> Option<PathBuf> {
    folder_from(CACHE_VARIABLE).or_else(|| Some(home()?.join("cache")))
}

/// The conda prefix that `cargo hipspv setup` fills. It may not exist yet.
pub fn toolchain_prefix() -> Option<PathBuf> {
    Some(home()?.join("toolchain"))
}

/// The file that `setup` writes last. A prefix without it is half installed.
pub fn completion_marker(prefix: &Path) -> PathBuf {
    prefix.join(".complete")
}

/// [`toolchain_prefix`], if `setup` has run to its end.
pub fn installed_toolchain() -> Option<PathBuf> {
    toolchain_prefix().filter(|prefix| completion_marker(prefix).is_file())
}

fn folder_from(variable: &str) -> Option<PathBuf> {
    // `absolute` refuses an empty path, so an empty variable counts as unset.
    path::absolute(env::var_os(variable)?).ok()
}
