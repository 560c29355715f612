//! The command line.

use std::env;

use anyhow::Result;
use clap::Parser;

use crate::commands::Command;
use crate::shell;

#[derive(Parser)]
#[command(bin_name = "cargo hipspv", version, about)]
pub(crate) struct Cli {
    #[command(subcommand)]
    command: Command,
    #[command(flatten)]
    output: shell::Options,
}

impl Cli {
    pub(crate) fn from_process() -> Self {
        let mut arguments: Vec<_> = env::args_os().collect();
        // Cargo passes a subcommand its own name.
        if arguments.get(1).is_some_and(|first| first == "hipspv") {
            arguments.remove(1);
        }
        Self::parse_from(arguments)
    }

    pub(crate) fn run(self) -> Result<()> {
        self.output.apply();
        self.command.run()
    }
}
