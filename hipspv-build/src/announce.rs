//! How a build script tells `cargo hipspv` what it is doing.

use std::fmt::{self, Display};
use std::fs::File;
use std::io::Write;

use camino::Utf8PathBuf;
use nojson::{DisplayJson, JsonFormatter};

use crate::env;

/// The variable that names a file to which build scripts append their progress, a JSON line a step.
pub const PROGRESS_VARIABLE: &str = "HIPSPV_PROGRESS_FILE";

/// A library could not be built. This follows its progress in the same file.
#[derive(Clone, Debug)]
#[cfg_attr(feature = "engine", derive(serde::Deserialize))]
pub struct Failure {
    /// The folder of its package.
    pub root: Utf8PathBuf,
    /// The build script's `OUT_DIR`.
    pub out_dir: Utf8PathBuf,
    /// The error, as the build script prints it.
    pub message: String,
}

impl DisplayJson for Failure {
    fn fmt(&self, f: &mut JsonFormatter) -> fmt::Result {
        f.object(|f| {
            f.member("root", self.root.as_str())?;
            f.member("out_dir", self.out_dir.as_str())?;
            f.member("message", &self.message)
        })
    }
}

/// Appends a line to the file that [`PROGRESS_VARIABLE`] names, if there is one.
pub(crate) fn announce(json: impl Display) {
    let file =
        env::unwatched(PROGRESS_VARIABLE).map(|path| File::options().append(true).open(path));
    if let Some(Ok(mut file)) = file {
        // A build does not fail for want of an audience.
        let _ = file.write_all(format!("{json}\n").as_bytes());
    }
}
