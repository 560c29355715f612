//! Finds the source files.

use std::collections::BTreeSet;
use std::fs::File;
use std::io::Read;
use std::path::Path;

use camino::{Utf8Component, Utf8Path, Utf8PathBuf};

use super::flags::ScopedFlags;
use super::{Options, SettingsError, suggest};
use crate::Error;
use crate::files::{self, At};

/// One translation unit.
#[derive(Clone, Debug)]
pub(crate) struct Source {
    pub(crate) path: Utf8PathBuf,
    /// What messages and bindings call it. It is the same in every checkout.
    pub(crate) label: String,
    /// The flags that the crate it was imported from gives it.
    pub(crate) flags: ScopedFlags,
    /// The kernel template instances that it must have.
    pub(crate) instances: Vec<String>,
}

/// Makes a path from the user absolute, and checks that it can be written on a command line and in
/// a directive to cargo.
pub(crate) fn absolute(root: &Utf8Path, path: &Path) -> Result<Utf8PathBuf, SettingsError> {
    let joined = root.as_std_path().join(path);
    match Utf8Path::from_path(&joined) {
        Some(path) if !path.as_str().contains(char::is_control) => Ok(path.components().collect()),
        _ => Err(SettingsError::UnusablePath(joined)),
    }
}

/// Like [`absolute`], for a file that must be there.
pub(super) fn existing(root: &Utf8Path, path: &Path) -> Result<Utf8PathBuf, SettingsError> {
    let path = absolute(root, path)?;
    if path.is_file() {
        return Ok(path);
    }
    let mut siblings = files::list(path.parent().unwrap_or(root));
    siblings.retain(|sibling| sibling.is_file());
    let names = siblings.iter().filter_map(|sibling| sibling.file_name());
    let similar = suggest::nearest(path.file_name().unwrap_or_default(), names);
    Err(SettingsError::MissingFile { path, similar })
}

/// The sources that `options` name, each once, in an order that does not depend on the user's.
pub(super) fn find(root: &Utf8Path, options: &Options) -> Result<Vec<Source>, Error> {
    let mut paths = BTreeSet::new();
    for file in &options.files {
        paths.insert(existing(root, file)?);
    }
    for pattern in &options.sources {
        paths.extend(expand(root, pattern)?);
    }

    let mut sources = Vec::new();
    let mut seen = BTreeSet::new();
    for path in paths {
        if seen.insert(path.canonicalize().at(&path)?) {
            check_encoding(&path)?;
            sources.push(Source {
                label: label(root, &path),
                path,
                flags: ScopedFlags::default(),
                instances: Vec::new(),
            });
        }
    }
    for (file, instances) in &options.instantiate {
        let path = absolute(root, file)?;
        let source = sources.iter_mut().find(|source| source.path == path);
        let source = source.ok_or(SettingsError::NotASource(path))?;
        source.instances.extend_from_slice(instances);
    }
    Ok(sources)
}

/// The folder in which a new file could match `pattern`, if it has a wildcard.
pub(super) fn pattern_base(root: &Utf8Path, pattern: &str) -> Option<Utf8PathBuf> {
    let fixed = &pattern[..pattern.find(['*', '?', '['])?];
    Some(root.join(&fixed[..fixed.rfind('/').unwrap_or(0)]))
}

fn expand(root: &Utf8Path, pattern: &str) -> Result<Vec<Utf8PathBuf>, SettingsError> {
    let literal = root.join(pattern);
    let Some(base) = pattern_base(root, pattern).filter(|_| !literal.is_file()) else {
        return Ok(vec![existing(root, Path::new(pattern))?]);
    };
    // Case is ignored so that every file system gives the same answer. Editors' hidden files
    // and macOS's `._` companions are not sources.
    let options = glob::MatchOptions {
        case_sensitive: false,
        require_literal_separator: true,
        require_literal_leading_dot: true,
    };
    let anchored = Utf8Path::new(&glob::Pattern::escape(root.as_str())).join(pattern);
    let matches =
        glob::glob_with(anchored.as_str(), options).map_err(|error| SettingsError::BadPattern {
            pattern: pattern.to_owned(),
            reason: error.msg,
        })?;
    let mut paths = matches
        .flatten()
        .filter(|path| path.is_file())
        .map(|path| absolute(root, &path))
        .collect::<Result<Vec<_>, _>>()?;
    paths.retain(|path| build_folder(&base, path).is_none());
    if paths.is_empty() {
        return Err(SettingsError::NoMatch {
            pattern: pattern.to_owned(),
            root: root.to_owned(),
        });
    }
    Ok(paths)
}

/// The folder between `base` and `path` that cargo, or another tool, has marked as its output.
pub(crate) fn build_folder<'a>(base: &Utf8Path, path: &'a Utf8Path) -> Option<&'a Utf8Path> {
    let is_below_base = |folder: &&Utf8Path| folder.starts_with(base) && *folder != base;
    let mut folders = path.ancestors().take_while(is_below_base);
    folders.find(|folder| folder.join("CACHEDIR.TAG").exists())
}

fn check_encoding(path: &Utf8Path) -> Result<(), Error> {
    let mut start = Vec::new();
    File::open(path)
        .and_then(|file| file.take(2).read_to_end(&mut start))
        .at(path)?;
    match start[..] {
        [0xff, 0xfe] | [0xfe, 0xff] => Err(SettingsError::Utf16Source(path.to_owned()).into()),
        _ => Ok(()),
    }
}

/// `path` from `root`, with `/` between its parts on every system.
pub(crate) fn label(root: &Utf8Path, path: &Utf8Path) -> String {
    let parts = path.strip_prefix(root).unwrap_or(path).components();
    let parts = parts.filter(|part| *part != Utf8Component::RootDir);
    parts
        .map(|part| part.as_str())
        .collect::<Vec<_>>()
        .join("/")
}
