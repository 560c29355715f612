//! A cargo command whose build scripts tell us what they are doing.

use std::fs::File;
use std::io::{BufRead, BufReader};
use std::process::{Command, ExitStatus};

use anyhow::Result;
use hipspv_build::tooling::{Failure, Json, PROGRESS_VARIABLE};
use tempfile::NamedTempFile;

use super::child;
use crate::progress::Tracker;
use crate::toolchain;

/// The variable that replaces the targets of every build.
pub(crate) const TARGETS_VARIABLE: &str = "HIPSPV_TARGETS";

/// The option that replaces a crate's targets.
#[derive(clap::Args)]
#[command(about = None, long_about = None)]
pub(crate) struct OffloadArch {
    /// Device targets in place of the crate's, such as `spirv64,gfx1100`
    #[arg(long, value_name = "LIST")]
    offload_arch: Vec<String>,
}

pub(crate) struct Invocation {
    pub(crate) cargo: Command,
    journal: NamedTempFile,
}

pub(crate) struct Outcome {
    pub(crate) status: ExitStatus,
    pub(crate) progress: Tracker,
}

/// Reads the lines that build scripts append to an invocation's journal.
pub(super) struct Journal {
    file: BufReader<File>,
    /// What there is so far of a line that is being written.
    line: Vec<u8>,
}

impl Invocation {
    pub(crate) fn new(verb: &str, targets: &OffloadArch) -> Result<Self> {
        toolchain::offer_setup()?;
        let journal = NamedTempFile::with_prefix("hipspv-")?;
        let mut cargo = super::command(verb);
        cargo.env(PROGRESS_VARIABLE, journal.path());
        if !targets.offload_arch.is_empty() {
            cargo.env(TARGETS_VARIABLE, targets.offload_arch.join(","));
        }
        Ok(Self { cargo, journal })
    }

    /// A new reader of the journal, which starts at its first line.
    pub(super) fn journal(&self) -> Result<Journal> {
        Ok(Journal {
            file: BufReader::new(self.journal.reopen()?),
            line: Vec::new(),
        })
    }

    pub(crate) fn run(mut self) -> Result<Outcome> {
        let (mut journal, mut progress) = (self.journal()?, Tracker::default());
        let status = child::run(&mut self.cargo, || {
            for step in journal.news() {
                progress.observe(step);
            }
        })?;
        Ok(Outcome { status, progress })
    }
}

impl Journal {
    /// The libraries that have failed to build.
    pub(super) fn failures(mut self) -> Vec<Failure> {
        self.news()
    }

    /// The lines that have been added and that parse as `T`. Others are skipped, because a crate
    /// with another version of the engine may write them differently.
    fn news<T: Json>(&mut self) -> Vec<T> {
        let mut news = Vec::new();
        while self.file.read_until(b'\n', &mut self.line).is_ok() && self.line.ends_with(b"\n") {
            news.extend(T::from_json(&String::from_utf8_lossy(&self.line)).ok());
            self.line.clear();
        }
        news
    }
}
