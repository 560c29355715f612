//! Hashes the contents of files, each at most once in a build.

use std::collections::HashMap;
use std::fs::{self, Metadata};
use std::sync::Mutex;
use std::time::{Duration, SystemTime};

use camino::Utf8Path;

use crate::digest::Digest;
use crate::files;

/// Some file systems record times only to this precision. A file that is younger than this could
/// change again and keep the same time.
const TIME_GRAIN: Duration = Duration::from_secs(2);

/// A digest of a file's contents, or of a folder's list of names.
#[derive(Clone, Debug)]
pub(super) struct State {
    pub(super) digest: String,
    /// The file's [`stamp`]. While that stays the same, the file need not be read again. It is
    /// empty if the file is too young for its time to be trusted.
    pub(super) stamp: String,
}

pub(super) struct States {
    build_start: SystemTime,
    known: Mutex<HashMap<String, Option<State>>>,
}

impl States {
    pub(super) fn new() -> Self {
        Self {
            build_start: SystemTime::now(),
            known: Mutex::default(),
        }
    }

    /// The state of something that the build does not write. `None` if it is not there.
    pub(super) fn of(&self, path: &Utf8Path) -> Option<State> {
        if let Some(state) = self.known.lock().unwrap().get(path.as_str()) {
            return state.clone();
        }
        let state = self.read(path);
        let mut known = self.known.lock().unwrap();
        known.insert(path.to_string(), state.clone());
        state
    }

    fn read(&self, path: &Utf8Path) -> Option<State> {
        let metadata = path.metadata().ok()?;
        let digest = if metadata.is_dir() {
            let entries = files::list(path);
            let names: Vec<_> = entries.iter().filter_map(|p| p.file_name()).collect();
            Digest::of_list(&names)
        } else {
            Digest::of(fs::read(path).ok()?)
        };
        let is_settled = changed_at(&metadata) + TIME_GRAIN < self.build_start;
        Some(State {
            digest: digest.to_string(),
            stamp: if is_settled {
                stamp(path, &metadata)
            } else {
                String::new()
            },
        })
    }

    /// Whether `path` is still in `state`.
    pub(super) fn matches(&self, path: &Utf8Path, state: &State) -> bool {
        path.metadata()
            .is_ok_and(|now| stamp(path, &now) == state.stamp)
            || self.of(path).is_some_and(|now| now.digest == state.digest)
    }

    /// Whether `path` changed while the build ran, so that a step may have seen either state.
    pub(super) fn changed_meanwhile(&self, path: &Utf8Path) -> bool {
        path.metadata()
            .is_ok_and(|now| changed_at(&now) > self.build_start)
    }
}

/// A digest of the identity, size and time of a tool, or of each file in a folder of libraries.
/// These are too large to hash in every build.
pub(crate) fn fingerprint(path: &Utf8Path) -> String {
    let paths = if path.is_dir() {
        files::list(path)
    } else {
        vec![path.to_owned()]
    };
    let stamps = paths
        .iter()
        .filter_map(|path| Some(version(path, &path.metadata().ok()?)));
    Digest::of_list(&stamps.collect::<Vec<_>>()).to_string()
}

/// A text that differs between any two files, and changes whenever a file does. The time alone is
/// not enough, because files that were unpacked together often have the same one.
fn stamp(path: &Utf8Path, metadata: &Metadata) -> String {
    #[cfg(unix)]
    let device = std::os::unix::fs::MetadataExt::dev(metadata);
    #[cfg(not(unix))]
    let device = 0;
    format!("{device}:{}", version(path, metadata))
}

/// A [`stamp`] without the number of the file system, which differs in each container that mounts
/// it.
fn version(path: &Utf8Path, metadata: &Metadata) -> String {
    let since_epoch = changed_at(metadata).duration_since(SystemTime::UNIX_EPOCH);
    let (size, time) = (metadata.len(), since_epoch.unwrap_or_default().as_nanos());
    format!("{}:{size}@{time}", identity(path, metadata))
}

#[cfg(unix)]
fn identity(_: &Utf8Path, metadata: &Metadata) -> u64 {
    std::os::unix::fs::MetadataExt::ino(metadata)
}

#[cfg(not(unix))]
fn identity(path: &Utf8Path, _: &Metadata) -> String {
    let real = path.canonicalize_utf8();
    Digest::of(real.as_deref().unwrap_or(path).as_str()).short()
}

/// The status change time, which unlike the modification time cannot be set back.
#[cfg(unix)]
fn changed_at(metadata: &Metadata) -> SystemTime {
    use std::os::unix::fs::MetadataExt;
    let (seconds, nanos) = (metadata.ctime(), metadata.ctime_nsec());
    SystemTime::UNIX_EPOCH + Duration::new(seconds.unsigned_abs(), nanos as u32)
}

#[cfg(not(unix))]
fn changed_at(metadata: &Metadata) -> SystemTime {
    metadata.modified().unwrap_or_else(|_| SystemTime::now())
}
