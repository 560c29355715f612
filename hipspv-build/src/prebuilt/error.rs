//! Why stored code cannot be used.

use std::fmt;

use camino::Utf8PathBuf;

use crate::ToolchainError;

/// The format that is stored now, and the newest that can be read.
pub(super) const FORMAT: u32 = 2;

/// Prebuilt code does not match this build.
#[derive(Debug)]
pub struct PrebuiltError {
    /// The folder where the stored code was looked for.
    pub folder: Utf8PathBuf,
    /// What differs.
    pub mismatch: Mismatch,
    /// Why it could not be rebuilt, if that was tried.
    pub toolchain: Option<Box<ToolchainError>>,
}

/// How prebuilt code differs from what a build asks for.
#[derive(Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Mismatch {
    /// There is no code for this Rust target. These are the targets that there is code for.
    OtherHosts(Vec<String>),
    /// It was stored by a later hipspv, in the format of this number.
    NewerFormat(u32),
    /// It was stored by an earlier hipspv, in the format of this number. A build still uses it.
    OlderFormat(u32),
    /// One of its own files is missing or damaged.
    Damaged(String),
    /// It has no code for this device target.
    Target(String),
    /// It is not stored, because the toolchain leaves out this part of `portable`.
    LeftOut(String),
    /// A setting has another value.
    Setting {
        /// The manifest key or the variable.
        name: String,
        /// Its value when the code was stored, as JSON.
        stored: String,
        /// Its value now.
        wanted: String,
    },
    /// A source or header has been changed, added or removed.
    File(String),
}

impl fmt::Display for PrebuiltError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let verdict = match self.mismatch {
            Mismatch::OlderFormat(_) => "is out of date",
            Mismatch::LeftOut(_) => "cannot be stored",
            _ => "cannot be used",
        };
        write!(f, "the prebuilt code in {} {verdict}: ", self.folder)?;
        match &self.mismatch {
            Mismatch::OtherHosts(hosts) if hosts.is_empty() => f.write_str("there is none"),
            Mismatch::OtherHosts(hosts) => write!(f, "there is some only for {}", hosts.join(", ")),
            Mismatch::NewerFormat(format) => write!(
                f,
                "it has format {format}, and this hipspv reads up to {FORMAT}"
            ),
            Mismatch::OlderFormat(format) => write!(
                f,
                "it has format {format}, in which kernels can give wrong results on CPUs and \
                 `Default` ignores C++'s initialisers"
            ),
            Mismatch::Damaged(name) => write!(f, "its {name} is missing or damaged"),
            Mismatch::Target(target) => write!(f, "it has no code for {target}"),
            Mismatch::LeftOut(target) => {
                return write!(
                    f,
                    "`portable` includes {target}, which this toolchain cannot build\nuse the one \
                     from `cargo hipspv setup`, or name the targets"
                );
            }
            Mismatch::Setting {
                name,
                stored,
                wanted,
            } => write!(f, "`{name}` was {stored}, and is now {wanted}"),
            Mismatch::File(name) => write!(f, "{name} has changed"),
        }?;
        match &self.toolchain {
            Some(cause) => write!(f, "\nnor can it be rebuilt: {cause}"),
            None => f.write_str("\nrun `cargo hipspv prebuild`"),
        }
    }
}

impl std::error::Error for PrebuiltError {}
