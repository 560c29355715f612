//! What the user asked for, as they wrote it in the builder or the manifest.

use std::collections::BTreeMap;
use std::path::PathBuf;

/// The settings of one library, unchecked.
#[derive(Clone, Debug, Default)]
pub(crate) struct Options {
    /// Glob patterns.
    pub(crate) sources: Vec<String>,
    /// Plain paths, which only the builder takes.
    pub(crate) files: Vec<PathBuf>,
    pub(crate) targets: Vec<String>,
    pub(crate) include: Vec<PathBuf>,
    /// Each is `NAME` or `NAME=value`.
    pub(crate) defines: Vec<String>,
    pub(crate) flags: Vec<String>,
    pub(crate) device_libraries: Vec<PathBuf>,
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
#[derive(Clone, Debug, Default)]
pub(crate) struct ScopedOptions {
    pub(crate) defines: Vec<String>,
    pub(crate) flags: Vec<String>,
    pub(crate) device_libraries: Vec<PathBuf>,
}

/// A vendor's HIP runtime.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Runtime {
    /// ROCm's `libamdhip64`.
    Rocm,
    /// chipStar's `libCHIP`.
    ChipStar,
}

/// Whose HIP headers compile the sources.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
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

/// One of a few values, which manifests, variables and prebuilt code call by name.
pub(crate) trait Choice: Copy + 'static {
    const ALL: &[Self];

    fn name(self) -> &'static str;

    fn from_name(name: &str) -> Option<Self> {
        Self::ALL.iter().copied().find(|it| it.name() == name)
    }
}

impl Choice for Runtime {
    const ALL: &[Self] = &[Self::Rocm, Self::ChipStar];

    fn name(self) -> &'static str {
        match self {
            Self::Rocm => "rocm",
            Self::ChipStar => "chipstar",
        }
    }
}

impl Choice for SdkChoice {
    const ALL: &[Self] = &[Self::Auto, Self::Builtin, Self::ChipStar, Self::Rocm];

    fn name(self) -> &'static str {
        match self {
            Self::Auto => "auto",
            Self::Builtin => "builtin",
            Self::ChipStar => "chipstar",
            Self::Rocm => "rocm",
        }
    }
}
