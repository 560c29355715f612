//! Shows the steps of a build as they start, and afterwards where its time went.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::fmt::Write as _;
use std::io::{self, Write as _};
use std::time::Duration;

use anyhow::Result;
use hipspv_build::tooling::{Progress, Stage, StepState};

use crate::shell;

/// How many of the slowest steps the timings name.
const SLOWEST: usize = 5;

#[derive(Default)]
pub(crate) struct Tracker {
    stages: BTreeMap<Stage, Total>,
    ran: Vec<(Duration, String)>,
}

#[derive(Default)]
struct Total {
    ran: usize,
    cached: usize,
    time: Duration,
}

impl Tracker {
    pub(crate) fn observe(&mut self, progress: Progress) {
        let total = self.stages.entry(progress.stage).or_default();
        match progress.state {
            StepState::Running => show(&progress),
            StepState::Ran(time) => {
                total.ran += 1;
                total.time += time;
                self.ran.push((time, progress.step));
            }
            StepState::Cached(time) => {
                total.cached += 1;
                total.time += time;
            }
        }
    }

    /// Steps run side by side, so these times add up to more than the build took.
    pub(crate) fn print_timings(mut self) -> Result<()> {
        if self.stages.is_empty() {
            shell::note("no kernels were built, so they have no timings");
            return Ok(());
        }
        let seconds = |time: Duration| format!("{:.3} s", time.as_secs_f64());
        let mut rows = "stage\tran\tcached\ttime\n".to_owned();
        for (stage, Total { ran, cached, time }) in self.stages {
            let stage = format!("{stage:?}").to_lowercase();
            writeln!(rows, "{stage}\t{ran}\t{cached}\t{}", seconds(time))?;
        }
        rows.push_str("\nslowest steps\n");
        self.ran.sort_by_key(|&(time, _)| Reverse(time));
        for (time, step) in self.ran.into_iter().take(SLOWEST) {
            writeln!(rows, "{}\t{step}", seconds(time))?;
        }
        Ok(write!(io::stderr(), "{}", shell::align(&rows)?)?)
    }
}

fn show(progress: &Progress) {
    let Progress {
        step, done, total, ..
    } = progress;
    if shell::options().verbose > 0 {
        shell::status("Running", format!("{step} [{done}/{total}]"));
    } else if progress.stage == Stage::Compile {
        let subject = step.strip_prefix("compile ").unwrap_or(step);
        shell::status("Compiling", format!("{subject} [{done}/{total}]"));
    }
}
