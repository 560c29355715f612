//! What can go wrong on the host side.

use std::fmt;

use crate::files::FileError;

/// Why the host side of a library cannot be made.
#[derive(Debug)]
#[non_exhaustive]
pub enum HostError {
    /// The Rust target is not one that HIP code can be embedded in.
    UnsupportedTarget(String),
    /// A file cannot be read or written.
    File(FileError),
    /// The fat binaries do not fit the target's object format.
    Embed(Box<dyn std::error::Error + Send + Sync>),
}

impl From<FileError> for HostError {
    fn from(error: FileError) -> Self {
        Self::File(error)
    }
}

impl fmt::Display for HostError {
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

impl std::error::Error for HostError {}
