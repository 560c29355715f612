//! A step that failed.

use std::fmt;
use std::process::ExitStatus;

use crate::view::View;

/// A step of the build failed.
#[derive(Debug)]
pub struct StepError {
    /// What was being done, such as `compile kernels/saxpy.hip for gfx1100`.
    pub step: String,
    /// What went wrong.
    pub cause: StepFailure,
    pub(crate) view: Option<View>,
    pub(crate) suggests_rdc: bool,
}

/// How a step failed.
#[derive(Debug)]
#[non_exhaustive]
pub enum StepFailure {
    /// The tool reported errors, which are here as it printed them.
    Diagnostics(String),
    /// The tool crashed. This is what it said before its stack dump.
    Crashed(String),
    /// The tool was ended from outside, or failed without a word.
    Ended {
        /// The tool's name.
        tool: String,
        /// How it ended.
        status: ExitStatus,
    },
    /// The step could not start, or failed inside hipspv.
    Other(Box<dyn std::error::Error + Send + Sync>),
}

impl StepFailure {
    pub(crate) fn other(cause: impl std::error::Error + Send + Sync + 'static) -> Self {
        Self::Other(Box::new(cause))
    }
}

impl fmt::Display for StepError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "could not {}", self.step)?;
        match &self.cause {
            StepFailure::Diagnostics(text) => write!(f, "\n{text}")?,
            StepFailure::Crashed(text) => write!(f, ": the compiler crashed\n{text}")?,
            StepFailure::Ended { tool, status } if status.code().is_none() => write!(
                f,
                ": {tool} was killed ({status}); if memory ran out, build with fewer jobs"
            )?,
            StepFailure::Ended { tool, status } => write!(f, ": {tool} failed ({status})")?,
            StepFailure::Other(cause) => write!(f, ": {cause}")?,
        }
        if self.suggests_rdc {
            f.write_str("\nif it is defined in another source, link them with `rdc(true)`")?;
        }
        Ok(())
    }
}

impl std::error::Error for StepError {}
