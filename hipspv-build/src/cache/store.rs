//! Reads and writes checksummed files in the cache folder. Any failure here counts as a miss, so it
//! costs time and nothing else.

use std::fs::{self, File};
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::{Duration, SystemTime};

use camino::{Utf8Path, Utf8PathBuf};

use super::upkeep::CacheFolder;
use crate::files;

/// An entry's time of last use is updated only if it is older than this, so that most hits write
/// nothing.
const USE_TIME_GRAIN: Duration = Duration::from_secs(600);

#[derive(Debug)]
pub(crate) struct Store {
    folder: Option<CacheFolder>,
    bytes_written: AtomicU64,
}

impl Store {
    pub(crate) fn new(folder: Option<CacheFolder>) -> Self {
        Self {
            folder,
            bytes_written: AtomicU64::new(0),
        }
    }

    fn path(&self, name: &str) -> Option<Utf8PathBuf> {
        Some(self.folder.as_ref()?.builds().join(name))
    }

    /// What was stored under `name`, if it is still whole.
    pub(crate) fn get(&self, name: &str) -> Option<Vec<u8>> {
        let path = self.path(name)?;
        let mut contents = fs::read(&path).ok()?;
        let checksum = contents.split_off(contents.len().checked_sub(blake3::OUT_LEN)?);
        (blake3::hash(&contents) == checksum[..]).then(|| {
            mark_used(&path);
            contents
        })
    }

    pub(crate) fn put(&self, name: &str, mut contents: Vec<u8>) {
        let Some(path) = self.path(name) else { return };
        contents.extend_from_slice(blake3::hash(&contents).as_bytes());
        if files::publish(&path, &contents).is_ok() {
            self.bytes_written
                .fetch_add(contents.len() as u64, Ordering::Relaxed);
        }
    }

    /// The names in a group, newest first, after removing all but the newest `keep`.
    pub(super) fn newest_in(&self, group: &str, keep: usize) -> Vec<String> {
        let mut paths = self.path(group).map_or(Vec::new(), |f| files::list(&f));
        paths.retain(|path| path.extension().is_none());
        paths.sort_by_cached_key(|path| std::cmp::Reverse(last_used(path)));
        for old in paths.drain(keep.min(paths.len())..) {
            let _ = fs::remove_file(old);
        }
        let names = paths.iter().filter_map(|path| path.file_name());
        names.map(|name| format!("{group}/{name}")).collect()
    }
}

impl Drop for Store {
    fn drop(&mut self) {
        if let Some(folder) = &self.folder {
            folder.account_for(*self.bytes_written.get_mut());
        }
    }
}

fn last_used(path: &Utf8Path) -> Option<SystemTime> {
    path.metadata().ok()?.modified().ok()
}

fn mark_used(path: &Utf8Path) {
    let now = SystemTime::now();
    if last_used(path).is_some_and(|time| time + USE_TIME_GRAIN < now) {
        let file = File::options().write(true).open(path);
        let _ = file.and_then(|file| file.set_modified(now));
    }
}
