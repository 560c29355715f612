//! Fills a folder with packages from conda-forge, without conda and without root.
//!
//! This crate is a part of `cargo-hipspv`, and not a stable interface. It stands alone so that
//! `cargo demo` can install a toolchain without compiling the whole command.

mod client;
mod error;
mod packages;
mod prefix;
mod transaction;

use std::path::PathBuf;

use hipspv_format::home;
pub use rattler_conda_types::Subdir as Platform;

pub use self::error::{Error, Result};
pub use self::packages::{Packages, TOOLCHAIN};
pub use self::prefix::Prefix;

/// The folder where the engine and the runtime look for [`TOOLCHAIN`].
pub fn toolchain_folder() -> Result<PathBuf> {
    home::toolchain_prefix().ok_or(Error::NoHome)
}
