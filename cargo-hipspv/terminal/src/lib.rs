//! Talks to the user on stderr as cargo does.
//!
//! This crate is a part of `cargo-hipspv`, and not a stable interface.

use std::error::Error;
use std::fmt::Display;
use std::io::{self, Write};
use std::iter;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use console::{StyledObject, style};
pub use indicatif::HumanBytes;
use indicatif::{MultiProgress, ProgressBar, ProgressDrawTarget};

/// The exit code of cargo's own errors.
pub const FAILURE: u8 = 101;

static QUIET: AtomicBool = AtomicBool::new(false);

/// Turns everything but errors off, or on again.
pub fn set_quiet(quiet: bool) {
    QUIET.store(quiet, Ordering::Relaxed);
}

fn is_quiet() -> bool {
    QUIET.load(Ordering::Relaxed)
}

/// Prints a line such as `   Compiling saxpy.hip`.
pub fn status(verb: &str, message: impl Display) {
    if !is_quiet() {
        say(style(format!("{verb:>12}")).green(), message);
    }
}

/// Prints a hint.
pub fn note(message: impl Display) {
    if !is_quiet() {
        say(style("note:").cyan(), message);
    }
}

/// Prints a warning.
pub fn warn(message: impl Display) {
    if !is_quiet() {
        say(style("warning:").yellow(), message);
    }
}

/// Prints an error and its causes.
pub fn error(error: &dyn Error) {
    let causes = iter::successors(Some(error), |&error| error.source());
    let causes: Vec<_> = causes.map(ToString::to_string).collect();
    say(style("error:").red(), causes.join("\n\nCaused by:\n  "));
}

fn say(label: StyledObject<impl Display>, message: impl Display) {
    // On a terminal, take the place of cargo's progress bar. Cargo draws it again below.
    let erase = if console::user_attended_stderr() {
        "\r\x1b[K"
    } else {
        ""
    };
    let line = format!("{erase}{} {message}\n", label.bold().for_stderr());
    // There is nowhere left to report a failure to write to stderr.
    let _ = io::stderr().write_all(line.as_bytes());
}

/// A spinner that shows until it is dropped.
pub fn spinner(message: &'static str) -> ProgressBar {
    if is_quiet() {
        return ProgressBar::hidden();
    }
    let spinner = ProgressBar::new_spinner().with_message(message);
    spinner.enable_steady_tick(Duration::from_millis(100));
    spinner
}

/// An empty stack of progress bars.
pub fn progress_bars() -> MultiProgress {
    if is_quiet() {
        return MultiProgress::with_draw_target(ProgressDrawTarget::hidden());
    }
    MultiProgress::new()
}
