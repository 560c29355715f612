//! `cargo hipspv setup`.

use anyhow::{Context, Result, ensure};
use hipspv_format::home;

use crate::shell;

/// Install a compiler and a CPU device for this user, without root
#[derive(clap::Args)]
pub(crate) struct Setup {
    /// Do not ask before downloading
    #[arg(short, long)]
    yes: bool,
    /// Install again, even over a complete installation
    #[arg(long)]
    force: bool,
}

impl Setup {
    pub(crate) fn run(self) -> Result<()> {
        ensure!(
            cfg!(feature = "setup"),
            "this cargo-hipspv was built without its `setup` feature; install it again with its \
             default features"
        );
        if let Some(folder) = home::installed_toolchain().filter(|_| !self.force) {
            shell::status("Fresh", format!("toolchain in {}", folder.display()));
            return Ok(());
        }
        if !self.yes {
            ensure!(
                shell::is_interactive(),
                "there is no terminal to ask on; pass `--yes` to install"
            );
            ensure!(ask()?, "nothing was installed");
        }
        install(self.force)
    }

    /// Asks, and installs if the user agrees.
    pub(crate) fn offer() -> Result<()> {
        if ask()? { install(false) } else { Ok(()) }
    }
}

fn ask() -> Result<bool> {
    let folder = home::home().context("there is no home folder: set HIPSPV_HOME")?;
    let parts = if cfg!(windows) {
        "clang 22 and ROCm's device libraries"
    } else {
        "clang 22, ROCm's device libraries and PoCL"
    };
    shell::confirm(format!("Install {parts} (2 GB) in {}?", folder.display()))
}

#[cfg(feature = "setup")]
fn install(force: bool) -> Result<()> {
    use hipspv_conda as conda;

    let folder = conda::toolchain_folder()?;
    let prefix = conda::Prefix::lock(&folder)?;
    if force {
        prefix.replace(conda::TOOLCHAIN)?;
    } else {
        prefix.ensure(conda::TOOLCHAIN)?;
    }
    shell::status("Installed", format!("toolchain in {}", folder.display()));
    Ok(())
}

#[cfg(not(feature = "setup"))]
fn install(_force: bool) -> Result<()> {
    unreachable!("`setup` is neither run nor offered without its feature")
}
