//! Keeps an installation whole through interruptions and concurrent runs.

use std::fs::{self, File, TryLockError};
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use hipspv_format::home::completion_marker;

use crate::transaction::Transaction;
use crate::{Error, Packages, Platform, Result};

/// A folder of conda packages, which no other process installs into while this value lives.
///
/// Packages record the path they are installed at, so they cannot be installed aside and moved.
/// Instead the folder counts only once it has its completion marker.
pub struct Prefix {
    folder: PathBuf,
    platform: Platform,
    _lock: File,
}

impl Prefix {
    /// Waits for any other installation into `folder` to end.
    pub fn lock(folder: &Path) -> Result<Self> {
        Self::lock_for(Platform::current().ok_or(Error::Platform)?, folder)
    }

    /// The same as [`lock`](Self::lock), for packages of `platform` instead of this machine's.
    pub fn lock_for(platform: Platform, folder: &Path) -> Result<Self> {
        let path = folder.with_extension("lock");
        let lock = wait_for_lock(&path).map_err(|cause| Error::Lock(path, cause))?;
        Ok(Self {
            folder: folder.to_owned(),
            platform,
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
        // An interrupted run leaves the scratch folder behind. The next run reuses its downloads,
        // and knows from it that the half-filled prefix is ours to delete.
        let scratch = folder.with_extension("installing");
        if !(self.is_complete() || scratch.is_dir() || self.is_empty()) {
            return Err(Error::Occupied(folder.clone()));
        }

        let install = || -> Result<()> {
            fs::create_dir_all(&scratch)?;
            let transaction = Transaction::new(self.platform, &scratch)?;
            let builds = transaction.solve(packages)?;
            self.clear()?;
            transaction.install(builds, folder)?;
            remove_clang_configuration(folder)?;
            File::create(completion_marker(folder))?;
            Ok(fs::remove_dir_all(&scratch)?)
        };
        install().map_err(|cause| Error::Install(folder.clone(), cause.into()))
    }

    fn is_complete(&self) -> bool {
        completion_marker(&self.folder).is_file()
    }

    fn is_empty(&self) -> bool {
        !self.folder.exists() || fs::read_dir(&self.folder).is_ok_and(|files| files.count() == 0)
    }

    fn clear(&self) -> io::Result<()> {
        if self.is_complete() {
            fs::remove_file(completion_marker(&self.folder))?;
        }
        match fs::remove_dir_all(&self.folder) {
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(()),
            result => result,
        }
    }
}

fn wait_for_lock(path: &Path) -> io::Result<File> {
    fs::create_dir_all(path.parent().unwrap_or(path))?;
    let file = File::options().create(true).append(true).open(path)?;
    match file.try_lock() {
        Err(TryLockError::WouldBlock) => {
            hipspv_terminal::status("Blocking", "waiting for another installation");
            file.lock()?;
        }
        result => result?,
    }
    Ok(file)
}

/// conda-forge's clang comes with configuration files that hipspv has no use for. The older clang
/// inside PoCL reads them too, fails to link, and then skips each kernel without an error.
fn remove_clang_configuration(folder: &Path) -> io::Result<()> {
    let programs = fs::read_dir(folder.join("bin")).into_iter().flatten();
    for entry in programs {
        let path = entry?.path();
        if path.extension().is_some_and(|extension| extension == "cfg") {
            fs::remove_file(path)?;
        }
    }
    Ok(())
}
