//! `cargo hipspv setup`.

use anyhow::Result;

/// Install a compiler and a CPU device for this user, without root
#[derive(Default, clap::Args)]
pub(crate) struct Setup {
    /// Do not ask before downloading
    #[arg(short, long)]
    yes: bool,
    /// Install again, even over a complete installation
    #[arg(long)]
    force: bool,
}

impl Setup {
    #[cfg(feature = "setup")]
    pub(crate) fn run(self) -> Result<()> {
        use anyhow::{Context, ensure};

        use crate::{conda, shell};

        let folder = conda::toolchain_folder()?;
        let place = folder.display();
        if !self.force && hipspv_format::home::installed_toolchain().is_some() {
            shell::status("Fresh", format!("toolchain in {place}"));
            return Ok(());
        }
        if !self.yes {
            let question = format!(
                "Install clang 22, ROCm's device libraries and PoCL (1.5 GB) into {place}?"
            );
            let agreed = shell::confirm(question)?
                .context("there is no terminal to ask on; pass `--yes` to install")?;
            ensure!(agreed, "nothing was installed");
        }

        let prefix = conda::Prefix::lock(&folder)?;
        if self.force {
            prefix.replace(conda::TOOLCHAIN)?;
        } else {
            prefix.ensure(conda::TOOLCHAIN)?;
        }
        shell::status("Installed", format!("toolchain in {place}"));
        Ok(())
    }

    #[cfg(not(feature = "setup"))]
    pub(crate) fn run(self) -> Result<()> {
        anyhow::bail!(
            "this cargo-hipspv was built without its `setup` feature; install it again with \
             default features"
        )
    }
}
