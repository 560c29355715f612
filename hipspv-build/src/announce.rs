//! How a build script tells `cargo hipspv` what it is doing.

use std::fs::File;
use std::io::Write;

use camino::Utf8PathBuf;

use crate::env;
use crate::json::{self, Json};

/// The variable that names a file to which build scripts append their progress, as one line of JSON
/// for each event.
pub const PROGRESS_VARIABLE: &str = "HIPSPV_PROGRESS_FILE";

/// A library could not be built. This is written to the same file, after that library's progress.
#[derive(Clone, Debug)]
pub struct Failure {
    /// The folder of its package.
    pub root: Utf8PathBuf,
    /// The build script's `OUT_DIR`.
    pub out_dir: Utf8PathBuf,
    /// The error, as the build script prints it.
    pub message: String,
}

json::record! { Failure { root, out_dir, message } }

/// Appends `news` as a line to the file that [`PROGRESS_VARIABLE`] names, if there is one.
pub(crate) fn announce(news: &dyn Json) {
    let file =
        env::unwatched(PROGRESS_VARIABLE).map(|path| File::options().append(true).open(path));
    if let Some(Ok(mut file)) = file {
        // Progress is only for show, so a failure to write it must not stop the build.
        let _ = file.write_all((news.to_json() + "\n").as_bytes());
    }
}
