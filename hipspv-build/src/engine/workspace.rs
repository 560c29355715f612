//! The folder that one library is made in.

use std::fs::{self, File};

use camino::Utf8PathBuf;

use super::work_folder;
use crate::files::{self, At, FileError};
use crate::json;
use crate::library::Library;
use crate::settings::Settings;

/// A work folder that no other build is using, with nothing left of the last build.
pub(crate) struct Workspace<'a> {
    settings: &'a Settings,
    _lock: File,
}

impl<'a> Workspace<'a> {
    pub(crate) fn open(settings: &'a Settings) -> Result<Self, FileError> {
        let path = settings.work_dir().join("lock");
        files::create_parent(&path)?;
        let lock = File::create(&path).at(&path)?;
        // A failure to lock is ignored. Some file systems have no locks, and cargo already locks
        // its own folders.
        let _ = lock.lock();

        let workspace = Self {
            settings,
            _lock: lock,
        };
        files::remove_folder(&settings.steps_dir())?;
        // A source that has gone must not leave its fat binary behind.
        let names: Vec<String> = json::read(&workspace.bundle_list()).unwrap_or_default();
        for name in names {
            let _ = fs::remove_file(settings.context.out_dir.join(name));
        }
        Ok(workspace)
    }

    pub(crate) fn close(self, library: &Library) -> Result<(), FileError> {
        let warnings = self.settings.work_dir().join(work_folder::WARNINGS);
        json::write(&warnings, &library.warnings)?;
        let names: Vec<_> = (library.products)
            .bundles
            .iter()
            .filter_map(|path| Some(path.file_name()?.to_owned()))
            .collect();
        json::write(&self.bundle_list(), &names)
    }

    fn bundle_list(&self) -> Utf8PathBuf {
        self.settings.work_dir().join(work_folder::BUNDLES)
    }
}

impl Drop for Workspace<'_> {
    fn drop(&mut self) {
        // Precompiled headers are large, and the cache has a copy.
        let _ = files::remove_folder(&self.settings.precompiled_dir());
    }
}
