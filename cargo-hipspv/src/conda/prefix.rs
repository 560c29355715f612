//! Keeps an installation whole through interruptions and concurrent runs.

use std::fs::{self, File, TryLockError};
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use hipspv_format::home::completion_marker;

use super::{Packages, transaction};
use crate::shell;

/// A folder of conda packages, which no other process installs into while this value lives.
///
/// Packages record the path they are installed at, so they cannot be installed aside and moved.
/// Instead the folder counts only once it has its completion marker.
pub struct Prefix {
    folder: PathBuf,
    _lock: File,
}

impl Prefix {
    /// Waits for any other installation into `folder` to end.
    pub fn lock(folder: &Path) -> Result<Self> {
        let path = folder.with_extension("lock");
        let lock = fs::create_dir_all(folder.parent().unwrap_or(folder))
            .and_then(|()| File::options().create(true).append(true).open(&path))
            .with_context(|| format!("cannot create {}", path.display()))?;
        match lock.try_lock() {
            Err(TryLockError::WouldBlock) => {
                shell::status("Blocking", "waiting for another installation");
                lock.lock()?;
            }
            result => result?,
        }
        Ok(Self {
            folder: folder.to_owned(),
            _lock: lock,
        })
    }

    /// Installs `packages` unless an earlier installation ran to its end.
    pub fn ensure(&self, packages: Packages) -> Result<()> {
        if self.is_complete() {
            return Ok(());
        }
        self.replace(packages)
    }

    /// Installs `packages` in place of whatever an earlier installation left.
    pub fn replace(&self, packages: Packages) -> Result<()> {
        let folder = &self.folder;
        // This outlives an interruption: it keeps the downloads, and shows that the half-filled
        // folder is ours to delete.
        let scratch = folder.with_extension("installing");
        ensure!(
            self.is_complete() || scratch.is_dir() || self.is_empty(),
            "{} holds files that hipspv did not install; move them, or set HIPSPV_HOME",
            folder.display()
        );

        let install = || -> Result<()> {
            fs::create_dir_all(&scratch)?;
            let transaction = transaction::Transaction::solve(packages, &scratch)?;
            self.clear()?;
            transaction.install(folder)?;
            remove_clang_configuration(folder)?;
            File::create(completion_marker(folder))?;
            Ok(fs::remove_dir_all(&scratch)?)
        };
        install().with_context(|| format!("cannot install into {}", folder.display()))
    }

    fn is_complete(&self) -> bool {
        completion_marker(&self.folder).is_file()
    }

    fn is_empty(&self) -> bool {
        !self.folder.exists() || fs::read_dir(&self.folder).is_ok_and(|files| files.count() == 0)
    }

    fn clear(&self) -> std::io::Result<()> {
        if self.is_complete() {
            fs::remove_file(completion_marker(&self.folder))?;
        }
        match fs::remove_dir_all(&self.folder) {
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(()),
            result => result,
        }
    }
}

/// conda-forge's clang comes with configuration files that hipspv has no use for. The older clang
/// inside PoCL reads them too, fails to link, and then skips each kernel without an error.
fn remove_clang_configuration(folder: &Path) -> std::io::Result<()> {
    let programs = fs::read_dir(folder.join("bin")).into_iter().flatten();
    for entry in programs {
        let path = entry?.path();
        if path.extension().is_some_and(|extension| extension == "cfg") {
            fs::remove_file(path)?;
        }
    }
    Ok(())
}
