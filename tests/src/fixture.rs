//! Crates whose files are kept in `tests/fixtures`.

use std::fs;

use camino::{Utf8Path, Utf8PathBuf};

use crate::{Crate, workspace};

/// The file or folder at `path` under `tests/fixtures`.
pub fn fixture(path: &str) -> Utf8PathBuf {
    workspace().join("tests/fixtures").join(path)
}

impl Crate {
    /// [`Crate::new`], with a copy of the files in the folder `fixture`.
    pub fn from_fixture(folder: &str, name: &str, tables: &str) -> Self {
        let package = Self::new(name, tables);
        copy(&fixture(folder), &package);
        package
    }

    /// The `portable` fixture. Its binary prints its modules, and then the results of a launch
    /// from Rust and one from C++, each with a struct argument.
    pub fn portable(name: &str, library_types: &[&str]) -> Self {
        let tables = format!(
            "[lib]\nname = 'portable'\ncrate-type = {library_types:?}\n\
             [package.metadata.hipspv]\nsources = ['*.hip']\ntargets = ['spirv64', 'gfx1100']"
        );
        Self::from_fixture("portable", name, &tables)
    }
}

fn copy(from: &Utf8Path, to: &Utf8Path) {
    fs::create_dir_all(to).unwrap();
    for entry in from.read_dir_utf8().unwrap().map(Result::unwrap) {
        let target = to.join(entry.file_name());
        if entry.path().is_dir() {
            copy(entry.path(), &target);
        } else {
            fs::write(target, fs::read(entry.path()).unwrap()).unwrap();
        }
    }
}
