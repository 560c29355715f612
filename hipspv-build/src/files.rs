//! File operations whose errors name the file.

use std::sync::atomic::{AtomicU64, Ordering};
use std::{fmt, fs, io, process};

use camino::{Utf8Path, Utf8PathBuf};

/// A file or folder could not be read or written.
#[derive(Debug)]
pub struct FileError {
    /// The file or folder.
    pub path: Utf8PathBuf,
    /// What the system said.
    pub source: io::Error,
}

/// Adds the path to an I/O error.
pub(crate) trait At<T> {
    fn at(self, path: &Utf8Path) -> Result<T, FileError>;
}

impl<T, E: Into<io::Error>> At<T> for Result<T, E> {
    fn at(self, path: &Utf8Path) -> Result<T, FileError> {
        self.map_err(|source| FileError {
            path: path.to_owned(),
            source: source.into(),
        })
    }
}

pub(crate) fn read(path: &Utf8Path) -> Result<Vec<u8>, FileError> {
    fs::read(path).at(path)
}

/// Reads a text file as an editor may have saved it: with a BOM, or in a legacy encoding.
pub(crate) fn read_text(path: &Utf8Path) -> Result<String, FileError> {
    let bytes = read(path)?;
    let text = String::from_utf8_lossy(&bytes);
    Ok(text.trim_start_matches('\u{feff}').to_owned())
}

pub(crate) fn create_parent(path: &Utf8Path) -> Result<(), FileError> {
    path.parent()
        .map_or(Ok(()), |folder| fs::create_dir_all(folder).at(folder))
}

/// Writes a file, and makes its folder if need be.
pub(crate) fn write(path: &Utf8Path, contents: impl AsRef<[u8]>) -> Result<(), FileError> {
    fs::write(path, &contents).or_else(|_| {
        create_parent(path)?;
        fs::write(path, contents).at(path)
    })
}

/// Writes a file that other processes may be reading: they see all of it or none.
pub(crate) fn publish(path: &Utf8Path, contents: impl AsRef<[u8]>) -> Result<(), FileError> {
    static COUNTER: AtomicU64 = AtomicU64::new(0);
    let count = COUNTER.fetch_add(1, Ordering::Relaxed);
    let partial = path.with_extension(format!("{}-{count}.partial", process::id()));
    write(&partial, contents)
        .and_then(|()| fs::rename(&partial, path).at(path))
        .inspect_err(|_| drop(fs::remove_file(&partial)))
}

/// Removes a folder and all in it, if it is there.
pub(crate) fn remove_folder(path: &Utf8Path) -> Result<(), FileError> {
    match fs::remove_dir_all(path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(()),
        result => result.at(path),
    }
}

/// The paths in a folder, sorted. A folder that cannot be read has none.
pub(crate) fn list(folder: &Utf8Path) -> Vec<Utf8PathBuf> {
    let entries = folder.read_dir_utf8().into_iter().flatten().flatten();
    let mut paths: Vec<_> = entries.map(camino::Utf8DirEntry::into_path).collect();
    paths.sort_by(|a, b| a.as_str().cmp(b.as_str()));
    paths
}

impl fmt::Display for FileError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}", self.path, self.source)
    }
}

impl std::error::Error for FileError {}
