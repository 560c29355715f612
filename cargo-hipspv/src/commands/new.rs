//! `cargo hipspv new`.

use anyhow::Result;
use camino::Utf8PathBuf;

use crate::scaffold::{self, Origin};
use crate::{cargo, shell};

/// Make a crate with a kernel, which builds and runs as it is
#[derive(clap::Args)]
pub(crate) struct New {
    /// The folder to make
    path: Utf8PathBuf,
    /// The package's name [default: the folder's]
    #[arg(long)]
    name: Option<String>,
    /// The version control system to set up, or `none`
    #[arg(long)]
    vcs: Option<String>,
}

impl New {
    pub(crate) fn run(self) -> Result<()> {
        let origin = Origin::find()?;
        let mut new = cargo::command("new");
        new.args(self.name.map(|name| format!("--name={name}")))
            .args(self.vcs.map(|vcs| format!("--vcs={vcs}")))
            .args(["--bin", "--", self.path.as_str()]);
        cargo::run(&mut new)?;

        scaffold::add_kernels(&self.path.join("Cargo.toml"), &origin)?;
        scaffold::write(&self.path.join("src/main.rs"), scaffold::MAIN)?;
        shell::note(format!("run it with `cargo hipspv run` in {}", self.path));
        Ok(())
    }
}
