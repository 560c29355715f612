//! The progress that a build reports, which `cargo hipspv` shows.

use std::time::Duration;

use crate::json;
use crate::plan::Stage;

/// A step has begun or ended.
#[derive(Clone, Debug)]
pub struct Progress {
    /// The kind of step.
    pub stage: Stage,
    /// What it does, such as `compile kernels/saxpy.hip for gfx1100`.
    pub step: String,
    /// What has become of it.
    pub state: StepState,
    /// How many of this library's steps have ended.
    pub done: usize,
    /// How many steps the library is known to have. The number grows once its sources have been
    /// read.
    pub total: usize,
}

json::record! { Progress { stage, step, state, done, total } }

/// What has become of a step.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum StepState {
    /// It was not in the cache, and has begun to run.
    Running,
    /// It has run, in this time.
    Ran(Duration),
    /// It was taken from the cache, in this time.
    Cached(Duration),
}

json::choice!(StepState {
    Running,
    Ran(time),
    Cached(time),
});

/// A function that is called when a step begins or ends, on the thread that runs the step.
pub type Observer<'a> = &'a (dyn Fn(&Progress) + Sync);
