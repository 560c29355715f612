//! What the user asked for, as they wrote it in the builder or the manifest.

use std::collections::BTreeMap;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

/// The fields are the keys of `[package.metadata.hipspv]`.
#[derive(Clone, Debug, Default, Deserialize, Serialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub(crate) struct Options {
    /// Glob patterns.
    pub(crate) sources: Vec<String>,
    /// Plain paths, which only the builder takes.
    #[serde(skip)]
    pub(crate) files: Vec<PathBuf>,
    pub(crate) targets: Vec<String>,
    #[serde(alias = "includes")]
    pub(crate) include: Vec<PathBuf>,
    /// Each is `NAME` or `NAME=value`.
    pub(crate) defines: Vec<String>,
    pub(crate) flags: Vec<String>,
    pub(crate) device_libraries: Vec<PathBuf>,
    #[serde(rename = "for")]
    pub(crate) scoped: BTreeMap<String, ScopedOptions>,
    pub(crate) rdc: bool,
    pub(crate) sdk: SdkChoice,
    pub(crate) translator: bool,
    pub(crate) compress: bool,
    pub(crate) link_runtime: Option<Runtime>,
    /// The template instances wanted from each source.
    pub(crate) instantiate: BTreeMap<PathBuf, Vec<String>>,
    pub(crate) rename: BTreeMap<String, String>,
    /// The `links` names of the dependencies whose device code is compiled in.
    pub(crate) import: Vec<String>,
}

impl Options {
    pub(crate) fn scope(&mut self, name: &str) -> &mut ScopedOptions {
        self.scoped.entry(name.to_owned()).or_default()
    }
}

/// The options for one target or one vendor.
#[derive(Clone, Debug, Default, Deserialize, Serialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub(crate) struct ScopedOptions {
    pub(crate) defines: Vec<String>,
    pub(crate) flags: Vec<String>,
    pub(crate) device_libraries: Vec<PathBuf>,
}

/// A vendor's HIP runtime.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Runtime {
    /// ROCm's `libamdhip64`.
    Rocm,
    /// chipStar's `libCHIP`.
    ChipStar,
}

/// Whose HIP headers compile the sources.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum SdkChoice {
    /// Each target's vendor SDK if one is installed and works, and otherwise the built-in headers.
    #[default]
    Auto,
    /// The built-in headers for every target.
    Builtin,
    /// chipStar for `spirv64`, or an error. AMD targets are as in [`SdkChoice::Auto`].
    ChipStar,
    /// ROCm for AMD targets, or an error. `spirv64` is as in [`SdkChoice::Auto`].
    Rocm,
}

impl SdkChoice {
    /// Reads the value of `HIPSPV_SDK`.
    pub(crate) fn from_name(name: &str) -> Option<Self> {
        serde_json::from_value(name.trim().to_lowercase().into()).ok()
    }
}
