//! `cargo hipspv init`.

use anyhow::Result;
use camino::Utf8PathBuf;

use crate::scaffold::{self, Origin};
use crate::{cargo, shell};

/// Add kernels to an existing crate
#[derive(clap::Args)]
pub(crate) struct Init {
    /// Path to the crate's Cargo.toml [default: the one that the current folder is under]
    #[arg(long, value_name = "PATH")]
    manifest_path: Option<Utf8PathBuf>,
}

impl Init {
    pub(crate) fn run(self) -> Result<()> {
        let manifest = cargo::package_manifest(self.manifest_path.as_deref())?;
        scaffold::add_kernels(&manifest, &Origin::find()?)?;
        shell::status("Added", format!("kernels to {manifest}"));
        shell::note(
            "to call them, declare this module:\n      \
             mod kernels { hipspv::include_kernels!(\"kernels\"); }",
        );
        Ok(())
    }
}
