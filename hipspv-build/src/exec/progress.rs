//! What a build tells an onlooker.

use std::fs::File;
use std::io::Write;
use std::time::Duration;

use camino::Utf8PathBuf;
use serde::{Deserialize, Serialize};

use crate::env;
use crate::plan::Stage;

/// The variable that names a file to which build scripts append [`Progress`], a JSON line each.
pub const PROGRESS_VARIABLE: &str = "HIPSPV_PROGRESS_FILE";

/// A step has begun or ended.
#[derive(Clone, Debug, Deserialize, Serialize)]
pub struct Progress {
    /// The kind of step.
    pub stage: Stage,
    /// What it does, such as `compile kernels/saxpy.hip for gfx1100`.
    pub step: String,
    /// What has become of it.
    pub state: StepState,
    /// How many of this library's steps have ended.
    pub done: usize,
    /// How many it is known to have. That grows once its sources have been read.
    pub total: usize,
}

/// A library could not be built. This follows its [`Progress`] in the same file.
#[derive(Clone, Debug, Deserialize, Serialize)]
pub struct Failure {
    /// The folder of its package.
    pub root: Utf8PathBuf,
    /// The build script's `OUT_DIR`.
    pub out_dir: Utf8PathBuf,
    /// The error, as the build script prints it.
    pub message: String,
}

/// Appends a line to the file that [`PROGRESS_VARIABLE`] names, if there is one.
pub(crate) fn announce(news: &impl Serialize) {
    let file =
        env::unwatched(PROGRESS_VARIABLE).map(|path| File::options().append(true).open(path));
    if let Some(Ok(mut file)) = file
        && let Ok(json) = serde_json::to_string(news)
    {
        // A build does not fail for want of an audience.
        let _ = file.write_all(format!("{json}\n").as_bytes());
    }
}

/// What has become of a step.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum StepState {
    /// It was not in the cache, and has begun to run.
    Running,
    /// It has run, in this time.
    Ran(Duration),
    /// It was taken from the cache, in this time.
    Cached(Duration),
}

/// Hears of each step, on the thread that runs it.
pub type Observer<'a> = &'a (dyn Fn(&Progress) + Sync);
