//! A static device library that does not serve.

use std::fmt;

use camino::Utf8PathBuf;
use hipspv_format::target::Target;

/// A static device library cannot be used.
#[derive(Debug)]
#[non_exhaustive]
pub enum DeviceLibraryError {
    /// The file is not a library, or is cut short.
    Unreadable(Utf8PathBuf),
    /// It has no relocatable device code for this target.
    NoCode(Utf8PathBuf, Target),
}

impl fmt::Display for DeviceLibraryError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Unreadable(path) => write!(
                f,
                "{path} is not bitcode, an offload bundle, an object or an archive of those"
            ),
            Self::NoCode(path, target) => write!(
                f,
                "{path} has no relocatable device code for {target}; build it for that target with `-fgpu-rdc`"
            ),
        }
    }
}

impl std::error::Error for DeviceLibraryError {}
