//! What can go wrong on the host side.

use std::fmt;

use crate::files::FileError;

/// Why the host side of a library cannot be made.
#[derive(Debug)]
#[non_exhaustive]
pub enum Error {
    /// The Rust target is not one that HIP code can be embedded in.
    UnsupportedTarget(String),
    /// A file cannot be read or written.
    File(FileError),
    /// The fat binaries do not fit the target's object format.
    Embed(Box<dyn std::error::Error + Send + Sync>),
}

impl From<FileError> for Error {
    fn from(error: FileError) -> Self {
        Self::File(error)
    }
}

impl From<object::write::Error> for Error {
    fn from(error: object::write::Error) -> Self {
        Self::Embed(error.into())
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::UnsupportedTarget(triple) => write!(
                f,
                "cannot build for `{triple}`: the target must be x86-64 or aarch64, \
                 with Linux (GNU or musl), Windows (MSVC or GNU) or macOS"
            ),
            Self::File(error) => error.fmt(f),
            Self::Embed(error) => write!(f, "cannot embed the fat binaries: {error}"),
        }
    }
}

impl std::error::Error for Error {}
