//! One file for each subcommand.

mod completions;
mod setup;

use anyhow::Result;

#[derive(clap::Subcommand)]
pub(crate) enum Command {
    Setup(setup::Setup),
    Completions(completions::Completions),
}

impl Command {
    pub(crate) fn run(self) -> Result<()> {
        match self {
            Self::Setup(command) => command.run(),
            Self::Completions(command) => command.run(),
        }
    }
}
