//! `cargo hipspv task`. It does the steps that the engine normally does itself, so that the plan
//! which `compile --dry-run` prints can be run as a script.

use anyhow::Result;
use hipspv_build::tooling;

/// Do a step of a printed plan that is not a program of its own
#[derive(clap::Args)]
pub(crate) struct Task {
    json: String,
}

impl Task {
    pub(crate) fn run(self) -> Result<()> {
        tooling::run_task(&self.json).map_err(anyhow::Error::from_boxed)
    }
}
