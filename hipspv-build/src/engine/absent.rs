//! Takes the engine's place when its feature is off.

use crate::env::Env;
use crate::error::{Error, ToolchainError};
use crate::library::Library;
use crate::settings::Settings;

/// Fails as a missing compiler does, so that prebuilt code is used in the same cases.
pub(crate) fn library(_: &Settings, _: &Env) -> Result<Library, Error> {
    Err(ToolchainError::NoEngine.into())
}
