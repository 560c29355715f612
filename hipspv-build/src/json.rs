//! The files through which the engine's steps pass data to each other.

use camino::Utf8Path;
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::files::{self, At, FileError};

pub(crate) fn read<T: DeserializeOwned>(path: &Utf8Path) -> Result<T, FileError> {
    serde_json::from_slice(&files::read(path)?).at(path)
}

pub(crate) fn write(path: &Utf8Path, value: &impl Serialize) -> Result<(), FileError> {
    files::write(path, serde_json::to_vec(value).at(path)?)
}
