//! Reads `[package.metadata.hipspv]`.

use camino::Utf8Path;
use serde::Deserialize;

use super::{Options, SettingsError};
use crate::{Error, files};

#[derive(Deserialize)]
struct Manifest {
    package: Package,
}

#[derive(Deserialize)]
struct Package {
    #[serde(default)]
    metadata: Metadata,
}

#[derive(Default, Deserialize)]
struct Metadata {
    #[serde(default)]
    hipspv: Options,
}

/// The options in the manifest at `path`, or the defaults if it has no table for us.
pub(crate) fn read(path: &Utf8Path) -> Result<Options, Error> {
    let manifest: Manifest =
        toml::from_str(&files::read_text(path)?).map_err(|error| SettingsError::Manifest {
            path: path.to_owned(),
            message: error.to_string(),
        })?;
    Ok(manifest.package.metadata.hipspv)
}
