//! Runs one tool.

use std::process::{self, Stdio};

use camino::Utf8Path;

use super::diagnostics;
use crate::error::StepFailure;
use crate::files::{self, At};
use crate::plan::Command;

/// Windows allows 32,767 characters on a command line, and our other hosts allow more.
const LINE_LIMIT: usize = 30_000;

/// Runs `command` in `folder` and returns its diagnostics. Arguments too long for a command line
/// go through `response_file`.
pub(super) fn run(
    command: &Command,
    folder: &Utf8Path,
    response_file: &Utf8Path,
) -> Result<String, StepFailure> {
    let mut process = process::Command::new(&command.program);
    process.current_dir(folder).stdin(Stdio::null());
    process.envs(command.env.iter().copied());
    if command.args.iter().map(|arg| arg.len() + 3).sum::<usize>() < LINE_LIMIT {
        process.args(&command.args);
    } else {
        // lld reads `-flavor` before it opens a response file, so that option has to stay on the
        // command line.
        let inline = if command.args[0] == "-flavor" { 2 } else { 0 };
        let (inline, rest) = command.args.split_at(inline);
        let quoted =
            |arg: &String| format!("\"{}\"\n", arg.replace('\\', r"\\").replace('"', "\\\""));
        let text: String = rest.iter().map(quoted).collect();
        files::write(response_file, text).map_err(StepFailure::other)?;
        process.args(inline).arg(format!("@{response_file}"));
    }

    let output = process
        .output()
        .at(&command.program)
        .map_err(StepFailure::other)?;
    let stderr = diagnostics::tidy(&String::from_utf8_lossy(&output.stderr));
    if output.status.success() {
        Ok(stderr)
    } else if let Some(last_words) = diagnostics::before_crash(&stderr) {
        Err(StepFailure::Crashed(last_words.to_owned()))
    } else if ran_out_of_stack(output.status) {
        Err(StepFailure::Crashed(stderr))
    } else if output.status.code().is_some() && !stderr.is_empty() {
        Err(StepFailure::Diagnostics(stderr))
    } else {
        Err(StepFailure::Ended {
            tool: command.program.file_name().unwrap_or_default().to_owned(),
            status: output.status,
        })
    }
}

/// Whether a tool was killed by a memory fault, such as a stack overflow, before it could print a
/// crash report.
fn ran_out_of_stack(status: process::ExitStatus) -> bool {
    #[cfg(unix)]
    {
        const SIGSEGV: i32 = 11;
        std::os::unix::process::ExitStatusExt::signal(&status) == Some(SIGSEGV)
    }
    #[cfg(not(unix))]
    {
        const STATUS_STACK_OVERFLOW: u32 = 0xC000_00FD;
        status.code() == Some(STATUS_STACK_OVERFLOW as i32)
    }
}
