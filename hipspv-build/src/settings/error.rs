//! Settings that make no sense.

use std::fmt;
use std::path::PathBuf;

use camino::Utf8PathBuf;

/// The builder, the manifest or a variable asks for something that makes no sense.
#[derive(Debug)]
#[non_exhaustive]
pub enum SettingsError {
    /// A variable that cargo gives to build scripts is not set.
    OutsideBuildScript(&'static str),
    /// A variable holds something that it cannot.
    Variable {
        /// The variable.
        name: &'static str,
        /// What it holds.
        value: String,
        /// What it can hold.
        expected: &'static str,
    },
    /// `[package.metadata.hipspv]` has an unknown key or a value of the wrong type.
    Manifest {
        /// The manifest.
        path: Utf8PathBuf,
        /// What is wrong, and where.
        message: String,
    },
    /// The library's name cannot be used in file and symbol names.
    LibraryName(String),
    /// The Rust target is not one that can hold kernels.
    HostTarget(crate::error::HostError),
    /// A path is not UTF-8, or has a line break or another control character.
    UnusablePath(PathBuf),
    /// No source was given.
    NoSources,
    /// A source or device library is not there.
    MissingFile {
        /// The path as it was given, made absolute.
        path: Utf8PathBuf,
        /// A file beside it with much the same name.
        similar: Option<String>,
    },
    /// A source is UTF-16, which clang does not read.
    Utf16Source(Utf8PathBuf),
    /// A glob pattern is malformed.
    BadPattern {
        /// The pattern.
        pattern: String,
        /// What is wrong with it.
        reason: &'static str,
    },
    /// A glob pattern matches no file.
    NoMatch {
        /// The pattern.
        pattern: String,
        /// The folder that it is relative to.
        root: Utf8PathBuf,
    },
    /// Template instances are asked of a file that is not one of the sources.
    NotASource(Utf8PathBuf),
    /// No source has a kernel, a device variable or host code.
    NothingToBuild(Vec<String>),
    /// No dependency exports device code under this `links` name.
    UnknownImport(String),
    /// A crate that exports device code has no `links` key.
    ExportWithoutLinks,
    /// Device libraries are given, but device code is not relocatable.
    LibraryWithoutRdc,
}

impl fmt::Display for SettingsError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::OutsideBuildScript(name) => write!(
                f,
                "{name} is not set: call this from build.rs, or use `cargo hipspv compile`"
            ),
            Self::Variable {
                name,
                value,
                expected,
            } => write!(f, "{name} is `{value}`, but must be {expected}"),
            Self::Manifest { path, message } => {
                write!(f, "invalid [package.metadata.hipspv] in {path}\n{message}")
            }
            Self::LibraryName(name) => write!(
                f,
                "the library name {name:?} must be made of ASCII letters, digits, `_` and `-`"
            ),
            Self::HostTarget(cause) => cause.fmt(f),
            Self::UnusablePath(path) => write!(
                f,
                "the path {path:?} must be UTF-8 and free of control characters"
            ),
            Self::NoSources => f.write_str(
                "no sources: call `.file(..)`, or list `sources` in [package.metadata.hipspv]",
            ),
            Self::MissingFile { path, similar } => {
                write!(f, "there is no file {path}")?;
                similar
                    .iter()
                    .try_for_each(|name| write!(f, "; did you mean `{name}`?"))
            }
            Self::Utf16Source(path) => write!(f, "{path} is saved as UTF-16; save it as UTF-8"),
            Self::BadPattern { pattern, reason } => {
                write!(f, "`{pattern}` is not a glob pattern: {reason}")
            }
            Self::NoMatch { pattern, root } => write!(f, "`{pattern}` matches no file in {root}"),
            Self::NotASource(path) => write!(
                f,
                "instances are asked of {path}, which is not one of the sources"
            ),
            Self::NothingToBuild(sources) => write!(
                f,
                "no kernel, device variable or host code in {}; a kernel is a `__global__` \
                 function, and a template needs an instance (see `Build::instantiate`)",
                sources.join(", ")
            ),
            Self::UnknownImport(links) => write!(
                f,
                "nothing to import from `{links}`: a crate in [dependencies] must have \
                 `links = \"{links}\"` and call `Build::export`"
            ),
            Self::ExportWithoutLinks => {
                f.write_str("a crate that exports device code needs a `links` key in [package]")
            }
            Self::LibraryWithoutRdc => f.write_str("device libraries need `rdc(true)`"),
        }
    }
}

impl std::error::Error for SettingsError {}
