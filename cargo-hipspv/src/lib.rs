//! The `cargo hipspv` command.
//!
//! This is a library so that the project's fuzz target can reach its parsers. None of it is a
//! stable interface.

pub mod binary;
mod cargo;
mod cli;
mod commands;
mod doctor;
mod progress;
mod scaffold;
mod shell;
mod standalone;
mod toolchain;

use std::process::ExitCode;

/// Runs the command that the process's arguments name.
pub fn main() -> ExitCode {
    shell::conclude(cli::Cli::from_process().run())
}
