//! The device suites: packages whose tests run on whichever device `Device::open` picks.

use std::path::{Path, PathBuf};

use anyhow::Result;
use xshell::Shell;

use crate::cargo;

pub(crate) const FOLDER: &str = "tests/suites";

/// `flag` for the package in each of `folders`.
pub(crate) fn package_flags(sh: &Shell, flag: &str, folders: &[PathBuf]) -> Result<Vec<String>> {
    let flag_for = |folder: &PathBuf| {
        let id = cargo(sh, &["pkgid", "--manifest-path"]).arg(folder.join("Cargo.toml"));
        Ok(format!("{flag}={}", id.read()?))
    };
    folders.iter().map(flag_for).collect()
}

/// A target folder for the suites with other device targets, so that the usual one stays fresh.
pub(crate) fn target_folder(sh: &Shell, name: &str) -> PathBuf {
    sh.current_dir().join(Path::new("target").join(name))
}
