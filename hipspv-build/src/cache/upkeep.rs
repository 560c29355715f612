//! Keeps the cache folder within its size limit.

use std::fs::{self, File};
use std::io::Write;
use std::time::SystemTime;

use camino::{Utf8Path, Utf8PathBuf};
use hipspv_format::home;

use crate::env;
use crate::files::{self, At, FileError};
use crate::settings::SettingsError;

const SIZE_VARIABLE: &str = "HIPSPV_CACHE_SIZE";
const DEFAULT_LIMIT: u64 = 2 << 30;

/// The folder that holds compiled code: ours, and that of the OpenCL drivers.
#[derive(Clone, Debug)]
pub struct CacheFolder {
    /// Where it is.
    pub path: Utf8PathBuf,
    /// Its size limit in bytes. Beyond that, the least recently used entries are removed.
    pub limit: u64,
}

/// How much a [`CacheFolder`] holds.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct CacheUsage {
    /// The number of entries.
    pub entries: usize,
    /// Their total size in bytes.
    pub bytes: u64,
}

struct Entry {
    last_used: SystemTime,
    bytes: u64,
    path: Utf8PathBuf,
}

impl CacheFolder {
    /// The cache that the environment names. There is none if the user has no home folder.
    ///
    /// # Errors
    ///
    /// If `HIPSPV_CACHE_SIZE` is not a size.
    pub fn from_env() -> Result<Option<Self>, SettingsError> {
        let limit = env::unwatched(SIZE_VARIABLE).map_or(Ok(DEFAULT_LIMIT), |value| {
            parse_size(&value).ok_or(SettingsError::Variable {
                name: SIZE_VARIABLE,
                value,
                expected: "a size such as `500M` or `4G`",
            })
        })?;
        let path = home::cache().and_then(|path| Utf8PathBuf::from_path_buf(path).ok());
        Ok(path.map(|path| Self { path, limit }))
    }

    /// Measures the cache.
    pub fn usage(&self) -> CacheUsage {
        let entries = self.entries();
        CacheUsage {
            entries: entries.len(),
            bytes: entries.iter().map(|entry| entry.bytes).sum(),
        }
    }

    /// Removes the least recently used entries until at most `bytes` are left. This is safe while
    /// builds are running: at worst they have to redo a step.
    ///
    /// # Errors
    ///
    /// If an entry cannot be removed.
    pub fn shrink_to(&self, bytes: u64) -> Result<(), FileError> {
        let mut entries = self.entries();
        entries.sort_by_key(|entry| std::cmp::Reverse(entry.last_used));
        let mut total = 0;
        for entry in entries {
            total += entry.bytes;
            if (total > bytes || bytes == 0) && entry.path.exists() {
                fs::remove_file(&entry.path).at(&entry.path)?;
                if let Some(group) = entry.path.parent().filter(|folder| is_ours(folder)) {
                    // Remove the entry's folder too. This fails harmlessly if the folder still has
                    // other entries.
                    let _ = fs::remove_dir(group);
                }
            }
        }
        Ok(())
    }

    pub(super) fn builds(&self) -> Utf8PathBuf {
        self.path.join("builds")
    }

    /// Counts newly written bytes. Measuring the cache is slow, so it is trimmed only after a tenth
    /// of the limit has been written, and then far enough to leave room for the next tenth.
    pub(super) fn account_for(&self, bytes: u64) {
        if bytes == 0 {
            return;
        }
        let ledger = self.builds().join("unswept");
        let file = File::options().create(true).append(true).open(&ledger);
        let _ = file.and_then(|mut file| file.write_all(format!("{bytes}\n").as_bytes()));
        let counts = fs::read_to_string(&ledger).unwrap_or_default();
        let unswept: u64 = counts.lines().filter_map(|n| n.parse::<u64>().ok()).sum();
        if unswept.max(bytes) > self.limit / 10 {
            let _ = fs::remove_file(&ledger);
            let _ = self.shrink_to(self.limit - self.limit / 10);
        }
    }

    fn entries(&self) -> Vec<Entry> {
        let mut entries = Vec::new();
        let mut folders = vec![self.builds(), self.path.join("programs")];
        while let Some(folder) = folders.pop() {
            for path in files::list(&folder)
                .into_iter()
                .filter(|path| is_ours(path))
            {
                match path.symlink_metadata() {
                    Ok(metadata) if metadata.is_dir() => folders.push(path),
                    Ok(metadata) => entries.push(Entry {
                        last_used: metadata.modified().unwrap_or(SystemTime::UNIX_EPOCH),
                        bytes: metadata.len(),
                        path,
                    }),
                    Err(_) => {}
                }
            }
        }
        entries
    }
}

/// Whether this is one of our files, whose names start with a long hash. The folder that the user
/// names for the cache may hold other things.
fn is_ours(path: &Utf8Path) -> bool {
    let name = path.file_name().unwrap_or_default();
    name.bytes().take_while(u8::is_ascii_hexdigit).count() >= 16
}

fn parse_size(text: &str) -> Option<u64> {
    let text = text.to_lowercase();
    let number = text.trim_end_matches(char::is_alphabetic);
    let shift = match text[number.len()..].trim_end_matches(['i', 'b']) {
        "" => 0,
        "k" => 10,
        "m" => 20,
        "g" => 30,
        _ => return None,
    };
    number.trim().parse::<u64>().ok()?.checked_mul(1 << shift)
}

#[cfg(test)]
mod tests {
    use super::parse_size;

    #[test]
    fn sizes_take_binary_units() {
        assert_eq!(parse_size("0"), Some(0));
        assert_eq!(parse_size("500M"), Some(500 << 20));
        assert_eq!(parse_size("4 GiB"), Some(4 << 30));
        assert_eq!(parse_size("lots"), None);
        assert_eq!(parse_size("99999999999999G"), None);
    }
}
