//! `cargo hipspv completions`.

use anyhow::Result;
use clap::CommandFactory;
use clap_complete::Shell;

use crate::cli::Cli;
use crate::shell;

/// Print a completion script for a shell
#[derive(clap::Args)]
pub(crate) struct Completions {
    shell: Shell,
}

impl Completions {
    pub(crate) fn run(self) -> Result<()> {
        // The script names `cargo-hipspv`: one for `cargo` would replace cargo's own.
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut Cli::command(), "cargo-hipspv", &mut script);
        // In its script for bash, clap_complete sometimes mistakes the hyphen in that name for the
        // start of a subcommand.
        shell::print(String::from_utf8(script)?.replace("cargo__subcmd__hipspv", "cargo__hipspv"))
    }
}
