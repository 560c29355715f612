//! What a build leaves behind for tools to read.

use camino::{Utf8Path, Utf8PathBuf};

use super::CompileCommand;
use crate::files;
use crate::json::{self, Json};

pub(super) const BUNDLES: &str = "bundles.json";
pub(super) const COMPILE_COMMANDS: &str = "compile_commands.json";
pub(super) const WARNINGS: &str = "warnings.json";

/// The folder that one library was built in. If the last build stopped early, the lists that it had
/// not written yet are empty.
#[derive(Clone, Debug)]
pub struct WorkFolder(Utf8PathBuf);

impl WorkFolder {
    /// The work folders of the libraries that were built into `out_dir`.
    pub fn all_in(out_dir: &Utf8Path) -> Vec<Self> {
        let entries = files::list(out_dir).into_iter();
        let folders = entries.filter(|path| path.extension() == Some("hipspv"));
        folders.map(Self).collect()
    }

    /// The library's fat binaries.
    pub fn bundles(&self) -> Vec<Utf8PathBuf> {
        let names = self.list::<String>(BUNDLES).into_iter();
        names.map(|name| self.0.with_file_name(name)).collect()
    }

    /// How each source is parsed, for each target in turn.
    pub fn compile_commands(&self) -> Vec<CompileCommand> {
        self.list(COMPILE_COMMANDS)
    }

    /// The warnings of the compilers and the engine.
    pub fn warnings(&self) -> Vec<String> {
        self.list(WARNINGS)
    }

    fn list<T: Json>(&self, name: &str) -> Vec<T> {
        json::read(&self.0.join(name)).unwrap_or_default()
    }
}
