//! Runs a child process, and passes signals on to it as if it were this process.

use std::process::{Child, Command, ExitStatus};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread;
use std::time::Duration;

use anyhow::{Context, Result};
use signal_hook::consts::{SIGINT, SIGTERM};

const TICK: Duration = Duration::from_millis(20);

/// Runs `command` to its end, calling `tick` now and then, and once more when it has ended.
pub(super) fn run(command: &mut Command, mut tick: impl FnMut()) -> Result<ExitStatus> {
    // The terminal sends Ctrl-C to the child as well, and the child decides when to end. If we
    // ended first, it would be left running in the background.
    signal_hook::flag::register(SIGINT, Arc::default())?;
    let terminated = Arc::new(AtomicBool::new(false));
    signal_hook::flag::register(SIGTERM, Arc::clone(&terminated))?;

    let program = command.get_program().display().to_string();
    let mut child = (command.spawn()).with_context(|| format!("cannot run {program}"))?;
    loop {
        let status = child.try_wait()?;
        tick();
        if let Some(status) = status {
            return Ok(status);
        }
        if terminated.swap(false, Ordering::Relaxed) {
            terminate(&mut child)?;
        }
        thread::sleep(TICK);
    }
}

#[cfg(unix)]
fn terminate(child: &mut Child) -> Result<()> {
    use rustix::process::{Pid, Signal, kill_process};
    Ok(kill_process(Pid::from_child(child), Signal::TERM)?)
}

#[cfg(not(unix))]
fn terminate(child: &mut Child) -> Result<()> {
    Ok(child.kill()?)
}
