//! `cargo hipspv doctor`.

use anyhow::{Result, ensure};
use hipspv_format::target::Target;

use crate::doctor::{Probe, Report};
use crate::shell;

/// Say what was found, what is missing and how to get it
#[derive(clap::Args)]
pub(crate) struct Doctor {
    /// Print JSON
    #[arg(long)]
    json: bool,
    /// Targets that must compile, besides spirv64 and those of this machine's devices
    #[arg(long, value_name = "LIST", value_delimiter = ',')]
    offload_arch: Vec<Target>,
    #[command(flatten)]
    probe: Probe,
}

impl Doctor {
    pub(crate) fn run(self) -> Result<()> {
        if let Some(result) = self.probe.run() {
            return result;
        }
        let spinner = shell::spinner("compiling and running a kernel");
        let report = Report::examine(self.offload_arch)?;
        spinner.finish_and_clear();
        match self.json {
            true => shell::print_json(&report)?,
            false => shell::print(&report)?,
        }
        ensure!(report.ok, "there are problems to fix; the report says how");
        Ok(())
    }
}
