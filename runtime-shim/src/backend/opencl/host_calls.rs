//! Runs host functions in a queue's order, on a thread of that queue's own.

use std::collections::VecDeque;
use std::sync::{Arc, Condvar, Mutex, PoisonError};
use std::thread;

use super::context::Context;
use super::marker::Marker;
use crate::backend::cl::ffi::*;
use crate::driver::{HostCall, Result};
use crate::support::lock;

/// A function, the event that it waits for, and the one that its queue waits for meanwhile.
type Job = (HostCall, Marker, Marker);

/// The thread, which ends when this is dropped.
pub(super) struct Caller(Arc<Inbox>);

/// The jobs that the thread is yet to do, with `None` to end it. A channel from `std` would be
/// much more code for every user to compile.
#[derive(Default)]
struct Inbox {
    jobs: Mutex<VecDeque<Option<Job>>>,
    has_jobs: Condvar,
}

impl Inbox {
    fn send(&self, job: Option<Job>) {
        lock(&self.jobs).push_back(job);
        self.has_jobs.notify_one();
    }

    fn receive(&self) -> Option<Job> {
        let jobs = self
            .has_jobs
            .wait_while(lock(&self.jobs), |jobs| jobs.is_empty());
        jobs.unwrap_or_else(PoisonError::into_inner).pop_front()?
    }
}

impl Caller {
    pub(super) fn start() -> Result<Self> {
        let inbox = Arc::new(Inbox::default());
        let caller = Self(Arc::clone(&inbox));
        let serve = move || {
            while let Some((call, before, gate)) = inbox.receive() {
                // A failure is the stream's to report. Whoever waits for the function still does.
                let _ = before.wait();
                call();
                gate.open();
            }
        };
        let started = thread::Builder::new().spawn(serve);
        started.map_err(|_| error("starting a thread", OUT_OF_HOST_MEMORY))?;
        Ok(caller)
    }

    /// Has `call` run after what `queue` holds now, and before what it is given next.
    pub(super) fn add(&self, context: &Context, queue: Handle, call: HostCall) -> Result<()> {
        let before = Marker::after(context.api, queue)?;
        let gate = Marker::gate(context.api, context.handle)?;
        gate.hold_back(queue)?;
        self.0.send(Some((call, before, gate)));
        Ok(())
    }
}

impl Drop for Caller {
    fn drop(&mut self) {
        self.0.send(None);
    }
}
