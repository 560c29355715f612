//! `cargo hipspv build`, `run`, `test` and `check`.

use std::ffi::OsString;

use anyhow::Result;

use crate::cargo::{Flags, Invocation, OffloadArch, json};
use crate::shell::ChildFailed;

#[derive(clap::Args)]
#[command(
    override_usage = "cargo hipspv <build|run|test|check> [--offload-arch LIST] [CARGO OPTIONS] [-- ARGS]",
    after_help = "Every other option goes to cargo. `--timings` also shows where the kernels' time went."
)]
pub(crate) struct Verb {
    #[command(flatten)]
    offload_arch: OffloadArch,
    #[arg(last = true, hide = true)]
    for_cargo: Vec<OsString>,
}

impl Verb {
    pub(crate) fn flags(&self) -> Flags<'_> {
        Flags(&self.for_cargo)
    }

    pub(crate) fn run(self, verb: &str) -> Result<()> {
        let flags = self.flags();
        let mut invocation = Invocation::new(verb, &self.offload_arch)?;
        invocation.cargo.args(&self.for_cargo);
        let outcome = match flags.wants_json_diagnostics() {
            true => json::run(invocation, flags)?,
            false => invocation.run()?,
        };
        if flags.timings() {
            outcome.progress.print_timings()?;
        }
        Ok(ChildFailed::check(outcome.status)?)
    }
}
