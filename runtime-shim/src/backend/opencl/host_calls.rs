//! Runs host functions in a queue's order, on a thread of that queue's own.

use std::sync::mpsc::{self, Sender};
use std::thread;

use super::context::Context;
use super::marker::Marker;
use crate::backend::cl::ffi::*;
use crate::driver::{HostCall, Result};

/// A function, the event that it waits for, and the one that its queue waits for meanwhile.
type Job = (HostCall, Marker, Marker);

/// The thread, which ends when this is dropped.
pub(super) struct Caller(Sender<Job>);

impl Caller {
    pub(super) fn start() -> Result<Self> {
        let (sender, jobs) = mpsc::channel::<Job>();
        let serve = move || {
            for (call, before, gate) in jobs {
                // A failure is the stream's to report. Whoever waits for the function still does.
                let _ = before.wait();
                call();
                gate.open();
            }
        };
        let started = thread::Builder::new().spawn(serve);
        started.map_err(|_| error("starting a thread", OUT_OF_HOST_MEMORY))?;
        Ok(Self(sender))
    }

    /// Has `call` run after what `queue` holds now, and before what it is given next.
    pub(super) fn add(&self, context: &Context, queue: Handle, call: HostCall) -> Result<()> {
        let before = Marker::after(context.api, queue)?;
        let gate = Marker::gate(context.api, context.handle)?;
        gate.hold_back(queue)?;
        let sent = self.0.send((call, before, gate));
        sent.expect("the thread lasts as long as its sender");
        Ok(())
    }
}
