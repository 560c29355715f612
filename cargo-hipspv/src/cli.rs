//! The command line.

use std::env;
use std::ffi::OsString;

use anyhow::Result;
use clap::Parser;
use clap::builder::styling::{AnsiColor, Styles};

use crate::cargo::TARGETS_VARIABLE;
use crate::commands::Command;
use crate::shell;

/// The subcommands that take whatever cargo's own do.
const CARGO_VERBS: [&str; 4] = ["build", "run", "test", "check"];

const CARGO_STYLES: Styles = Styles::styled()
    .header(AnsiColor::BrightGreen.on_default().bold())
    .usage(AnsiColor::BrightGreen.on_default().bold())
    .literal(AnsiColor::BrightCyan.on_default().bold())
    .placeholder(AnsiColor::Cyan.on_default());

#[derive(Parser)]
#[command(bin_name = "cargo hipspv", version, about, styles = CARGO_STYLES)]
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
        Self::parse_from(fence_cargo_arguments(arguments))
    }

    pub(crate) fn run(self) -> Result<()> {
        self.output.or(self.command.cargo_output()).apply();
        if self.command.has_own_targets() {
            // SAFETY: no other thread has been started.
            unsafe { env::remove_var(TARGETS_VARIABLE) };
        }
        self.command.run()
    }
}

/// Moves the arguments that are for cargo behind a `--`, where clap leaves them as they are.
fn fence_cargo_arguments(mut ours: Vec<OsString>) -> Vec<OsString> {
    let is_option =
        |i: usize| ours[i].to_string_lossy().starts_with('-') || ours[i - 1] == "--color";
    let verb = (1..ours.len()).find(|&i| !is_option(i));
    let Some(verb) = verb.filter(|&i| CARGO_VERBS.iter().any(|verb| ours[i] == *verb)) else {
        return ours;
    };

    let mut rest = ours.split_off(verb + 1).into_iter();
    let mut theirs = vec![OsString::from("--")];
    while let Some(argument) = rest.next() {
        match &*argument.to_string_lossy() {
            "--" => theirs.extend([argument].into_iter().chain(&mut rest)),
            "--offload-arch" => ours.extend([argument].into_iter().chain(rest.next())),
            "-h" | "--help" if theirs.len() == 1 => ours.push(argument),
            text if text.starts_with("--offload-arch=") => ours.push(argument),
            _ => theirs.push(argument),
        }
    }
    [ours, theirs].concat()
}

#[cfg(test)]
mod tests {
    use clap::CommandFactory;

    use super::*;

    fn fenced(line: &str) -> OsString {
        fence_cargo_arguments(line.split(' ').map(Into::into).collect()).join(" ".as_ref())
    }

    #[test]
    fn the_definition_is_consistent() {
        Cli::command().debug_assert();
    }

    #[test]
    fn our_option_is_taken_from_among_cargos_but_not_from_the_programs() {
        assert_eq!(
            fenced(
                "x --color never run -r --offload-arch a -p b --offload-arch=c -- --offload-arch d"
            ),
            "x --color never run --offload-arch a --offload-arch=c -- -r -p b -- --offload-arch d"
        );
        assert_eq!(fenced("x run -- -h"), "x run -- -- -h");
        assert_eq!(fenced("x new build"), "x new build");
    }
}
