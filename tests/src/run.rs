//! Runs commands, and fails the test with their output if they do not end as expected.

use std::env;
use std::ffi::OsStr;
use std::process::{Command, Stdio};

use crate::scratch::scratch_root;

/// The starts of the variables that a test must set itself if it wants them.
const NOT_INHERITED: &[&str] = &[
    "HIP",
    "ROCM_",
    "CHIP_",
    "OCL_ICD_",
    "CARGO_PKG_",
    "CARGO_MANIFEST_",
    "OUT_DIR",
];

/// A command with an environment that does not depend on the developer's.
pub fn command(program: impl AsRef<OsStr>) -> Command {
    let mut command = Command::new(program);
    for name in env::vars_os().filter_map(|(name, _)| name.into_string().ok()) {
        if name != "HIPSPV_HOME" && NOT_INHERITED.iter().any(|start| name.starts_with(start)) {
            command.env_remove(name);
        }
    }
    command
        .env("HIPSPV_SDK", "builtin")
        .env("HIPSPV_CACHE_DIR", scratch_root().join("cache"))
        .env("CARGO_TERM_COLOR", "never")
        .stdin(Stdio::null());
    command
}

/// What a command printed.
#[derive(Debug)]
pub struct Printed {
    /// Its standard output.
    pub stdout: String,
    /// Its standard error.
    pub stderr: String,
}

/// Runs a command to its end.
pub trait Run {
    /// Fails the test unless the command succeeds.
    fn succeeds(&mut self) -> Printed;

    /// Fails the test unless the command fails.
    fn fails(&mut self) -> Printed;
}

impl Run for Command {
    #[track_caller]
    fn succeeds(&mut self) -> Printed {
        run(self, true)
    }

    #[track_caller]
    fn fails(&mut self) -> Printed {
        run(self, false)
    }
}

#[track_caller]
fn run(command: &mut Command, should_succeed: bool) -> Printed {
    let output = command
        .output()
        .unwrap_or_else(|error| panic!("{command:?} does not start: {error}"));
    let [stdout, stderr] =
        [&output.stdout, &output.stderr].map(|bytes| String::from_utf8_lossy(bytes).into_owned());
    assert!(
        output.status.success() == should_succeed,
        "{command:?} ended with {}\n--- stdout\n{stdout}\n--- stderr\n{stderr}",
        output.status
    );
    Printed { stdout, stderr }
}
