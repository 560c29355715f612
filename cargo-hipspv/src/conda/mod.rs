//! Fills a folder with packages from conda-forge, without conda and without root.

mod prefix;
mod transaction;

use std::path::PathBuf;

use anyhow::{Context, Result};
use hipspv_format::home;

pub use prefix::Prefix;

/// What to install, as conda match specs.
#[derive(Clone, Copy)]
pub struct Packages<'a> {
    /// The packages without which the installation fails.
    pub required: &'a [&'a str],
    /// The packages that conda-forge builds for some platforms only.
    pub where_available: &'a [&'a str],
}

/// The compiler, AMD's maths libraries and a CPU device.
pub const TOOLCHAIN: Packages<'static> = Packages {
    required: &[
        "clangxx=22",
        "clang-tools=22",
        "libclang=22",
        "lld=22",
        "llvm-tools=22",
    ],
    where_available: &["rocm-device-libs=6.4", "pocl-cpu=7"],
};

/// The folder where the engine and the runtime look for [`TOOLCHAIN`].
pub fn toolchain_folder() -> Result<PathBuf> {
    home::toolchain_prefix()
        .with_context(|| format!("there is no home folder: set {}", home::HOME_VARIABLE))
}
