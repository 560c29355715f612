//! What can go wrong on the host side.

use std::{fmt, io};

use camino::{Utf8Path, Utf8PathBuf};

/// Why the host side of a library cannot be made.
#[derive(Debug)]
#[non_exhaustive]
pub enum Error {
    /// The Rust target is not one that HIP code can be embedded in.
    UnsupportedTarget(String),
    /// A file cannot be read or written.
    Io(Utf8PathBuf, io::Error),
    /// The fat binaries do not fit the target's object format.
    Embed(Box<dyn std::error::Error + Send + Sync>),
}

impl Error {
    /// Makes an error about the file at `path`, for use with `map_err`.
    pub(super) fn at(path: &Utf8Path) -> impl Fn(io::Error) -> Self {
        move |error| Self::Io(path.to_owned(), error)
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
            Self::Io(path, error) => write!(f, "{path}: {error}"),
            Self::Embed(error) => write!(f, "cannot embed the fat binaries: {error}"),
        }
    }
}

impl std::error::Error for Error {}
