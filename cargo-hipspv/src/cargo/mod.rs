//! Runs cargo on the user's behalf.

mod child;
mod flags;
mod invocation;
pub(crate) mod json;
mod packages;

use std::env;
use std::ffi::OsString;
use std::process::{Command, Stdio};

use anyhow::{Context, Result};
use camino::{Utf8Path, Utf8PathBuf};

pub(crate) use self::flags::Flags;
pub(crate) use self::invocation::{Invocation, OffloadArch, TARGETS_VARIABLE};
pub(crate) use self::packages::{Packages, Prebuilt};
use crate::shell::{self, ChildFailed};

/// The cargo that started this command, or else the one on `PATH`.
pub(crate) fn program() -> OsString {
    env::var_os("CARGO").unwrap_or("cargo".into())
}

/// `cargo verb`, with this command's options for verbosity and colour.
pub(crate) fn command(verb: &str) -> Command {
    let mut cargo = Command::new(program());
    cargo.args(shell::options().cargo_flags()).arg(verb);
    cargo
}

/// Runs a short command, which reports its own errors, and returns its stdout.
pub(crate) fn run(cargo: &mut Command) -> Result<String> {
    let output = cargo.stderr(Stdio::inherit()).output();
    let output = output.context("cannot run cargo")?;
    ChildFailed::check(output.status)?;
    Ok(String::from_utf8(output.stdout)?)
}

/// The manifest that `--manifest-path`, or else the current folder, stands for.
pub(crate) fn package_manifest(given: Option<&Utf8Path>) -> Result<Utf8PathBuf> {
    locate(given, &[])
}

/// The manifest of the workspace that a package is in.
pub(crate) fn workspace_manifest(package: &Utf8Path) -> Result<Utf8PathBuf> {
    locate(Some(package), &["--workspace"])
}

fn locate(manifest: Option<&Utf8Path>, flags: &[&str]) -> Result<Utf8PathBuf> {
    let path = run(command("locate-project")
        .args(flags)
        .args(manifest.map(|path| format!("--manifest-path={path}")))
        .arg("--message-format=plain"))?;
    Ok(path.trim_end_matches(['\r', '\n']).into())
}
