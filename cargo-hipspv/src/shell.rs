//! Talks to the user as cargo does: status lines and errors on stderr, results on stdout.

use std::fmt::Display;
use std::io::{self, IsTerminal, Write};
use std::process::{ExitCode, ExitStatus};
use std::sync::OnceLock;
use std::{env, fmt};

use anyhow::Result;
use clap::{ArgAction, ColorChoice};
use hipspv_terminal::FAILURE;
pub(crate) use hipspv_terminal::{note, spinner, status, warn};
use serde::Serialize;

static OPTIONS: OnceLock<Options> = OnceLock::new();

/// How much to say, and in what colours.
#[derive(Clone, Copy, Default, clap::Args)]
#[command(about = None, long_about = None, next_help_heading = "Output")]
pub(crate) struct Options {
    /// Print nothing but errors and results
    #[arg(short, long, global = true, conflicts_with = "verbose")]
    pub(crate) quiet: bool,
    /// Print every step
    #[arg(short, long, global = true, action = ArgAction::Count)]
    pub(crate) verbose: u8,
    /// When to use colour
    #[arg(long, global = true, value_name = "WHEN")]
    pub(crate) color: Option<ColorChoice>,
}

/// A child process failed and has said why. All that is left is to end as it did.
#[derive(Debug)]
pub(crate) struct ChildFailed(pub(crate) ExitStatus);

impl Options {
    /// Puts these options in force for the rest of the process.
    pub(crate) fn apply(self) {
        let from_cargo = || env::var("CARGO_TERM_COLOR").ok()?.parse().ok();
        let choice = self.color.or_else(from_cargo).unwrap_or_default();
        if choice != ColorChoice::Auto {
            console::set_colors_enabled(choice == ColorChoice::Always);
            console::set_colors_enabled_stderr(choice == ColorChoice::Always);
        }
        hipspv_terminal::set_quiet(OPTIONS.get_or_init(|| self).quiet);
    }

    /// These options, with `fallback` for those that are not given.
    pub(crate) fn or(self, fallback: Self) -> Self {
        Self {
            quiet: self.quiet || fallback.quiet,
            verbose: self.verbose.max(fallback.verbose),
            color: self.color.or(fallback.color),
        }
    }

    /// The same options for cargo. They go before its verb, where the verb's own override them.
    pub(crate) fn cargo_flags(self) -> impl Iterator<Item = String> {
        let verbose = (0..self.verbose).map(|_| "--verbose".to_owned());
        (self.quiet.then(|| "--quiet".to_owned()).into_iter())
            .chain(verbose.filter(move |_| !self.quiet))
            .chain(self.color.map(|when| format!("--color={when}")))
    }
}

pub(crate) fn options() -> Options {
    OPTIONS.get().copied().unwrap_or_default()
}

/// Whether someone is there to answer a question.
pub(crate) fn is_interactive() -> bool {
    io::stdin().is_terminal() && io::stderr().is_terminal()
}

/// Asks a question that Enter answers with yes.
pub(crate) fn confirm(question: impl Display) -> Result<bool> {
    write!(io::stderr(), "{question} [Y/n] ")?;
    let answer = io::stdin().lines().next().transpose()?;
    Ok(answer.is_some_and(|answer| matches!(&*answer.trim().to_lowercase(), "" | "y" | "yes")))
}

/// Writes a result to stdout. Unlike `print!`, this does not panic when a pipe is closed.
pub(crate) fn print(text: impl Display) -> Result<()> {
    Ok(write!(io::stdout(), "{text}")?)
}

/// Writes a result to stdout as JSON.
pub(crate) fn print_json(value: &impl Serialize) -> Result<()> {
    print(serde_json::to_string_pretty(value)? + "\n")
}

/// Lines up the tab-separated columns of `rows`.
pub(crate) fn align(rows: &str) -> Result<String> {
    let mut table = tabwriter::TabWriter::new(Vec::new());
    table.write_all(rows.as_bytes())?;
    Ok(String::from_utf8(table.into_inner()?)?)
}

/// Reports a command's error, if any, and gives its exit code.
pub(crate) fn conclude(result: Result<()>) -> ExitCode {
    let Err(error) = result else {
        return ExitCode::SUCCESS;
    };
    if let Some(ChildFailed(status)) = error.downcast_ref() {
        #[cfg(unix)]
        if let Some(signal) = std::os::unix::process::ExitStatusExt::signal(status) {
            // This returns only for a signal that does not end a process.
            let _ = signal_hook::low_level::emulate_default_handler(signal);
        }
        // Windows has exit codes that do not fit an `ExitCode`.
        std::process::exit(status.code().unwrap_or(FAILURE.into()));
    }
    let kind = error.downcast_ref().map(io::Error::kind);
    if kind == Some(io::ErrorKind::BrokenPipe) {
        return ExitCode::SUCCESS;
    }
    hipspv_terminal::error(error.as_ref());
    ExitCode::from(FAILURE)
}

impl ChildFailed {
    pub(crate) fn check(status: ExitStatus) -> Result<(), Self> {
        status.success().then_some(()).ok_or(Self(status))
    }
}

impl Display for ChildFailed {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

impl std::error::Error for ChildFailed {}
