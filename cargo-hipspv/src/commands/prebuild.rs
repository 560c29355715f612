//! `cargo hipspv prebuild`.

use anyhow::Result;

use crate::cargo::{Packages, Prebuilt};
use crate::shell;

/// Store device code and bindings in the crate, so that its users need no clang
#[derive(clap::Args)]
pub(crate) struct Prebuild {
    /// Store nothing; fail if what is stored does not match the sources and settings
    #[arg(long)]
    check: bool,
    #[command(flatten)]
    packages: Packages,
}

impl Prebuild {
    pub(crate) fn run(self) -> Result<()> {
        let (mode, verb) = match self.check {
            true => (Prebuilt::Check, "Verified"),
            false => (Prebuilt::Store, "Stored"),
        };
        let packages = self.packages.with_kernels()?;
        let names: Vec<_> = packages.iter().map(|p| p.name.as_str()).collect();
        self.packages.check(&packages, mode)?.result?;
        shell::status(verb, format!("prebuilt kernels of {}", names.join(", ")));
        Ok(())
    }
}
