//! Writes the engine's data as JSON, and reads it back.
//!
//! Steps pass data to each other in this form, and so do the cache and `cargo hipspv`. Serde
//! would do the same job, but compiling it would add a quarter to every user's first build.
//! [`record!`] and [`choice!`] take the place of its derive macros.

mod convert;
mod macros;
mod standard;
#[cfg(test)]
mod tests;

use std::io;

use camino::Utf8Path;

pub use self::convert::Json;
pub(crate) use self::convert::{member, variant, write_members, write_variant};
pub(crate) use self::macros::{choice, record};
use crate::files::{self, At, FileError};

/// The value in the file at `path`.
pub(crate) fn read<T: Json>(path: &Utf8Path) -> Result<T, FileError> {
    let value = T::from_json(&files::read_text(path)?);
    value.map_err(io::Error::other).at(path)
}

/// Writes `value` to the file at `path`.
pub(crate) fn write(path: &Utf8Path, value: &dyn Json) -> Result<(), FileError> {
    files::write(path, value.to_json())
}

/// The value in `bytes`, unless they are damaged or hold another type.
pub(crate) fn recall<T: Json>(bytes: &[u8]) -> Option<T> {
    T::from_json(str::from_utf8(bytes).ok()?).ok()
}
