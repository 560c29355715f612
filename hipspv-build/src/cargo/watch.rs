//! Tells cargo which files to watch.

use std::collections::BTreeSet;

use camino::Utf8Path;

use super::symlinks;
use crate::files::{At, FileError};
use crate::settings::Settings;
use crate::watched::Watched;

/// The `rerun-if-changed` directives for a library.
pub(super) fn directives(
    settings: &Settings,
    mut watched: Watched,
) -> Result<Vec<String>, FileError> {
    // Files that the build script writes are not watched. They are newer than its start, so cargo
    // would run it again in every build.
    let out_dir = &settings.context.out_dir;
    let spellings = [out_dir.clone(), out_dir.canonicalize_utf8().at(out_dir)?];
    watched.remove(|path| {
        spellings
            .iter()
            .any(|it| Utf8Path::new(path).starts_with(it))
    });
    let mut paths: BTreeSet<_> = watched.present.into_keys().collect();
    let fixed = [settings.context.root.as_path(), out_dir];
    paths.extend(symlinks::witnesses(
        paths.iter().chain(&watched.absent),
        &fixed,
    ));
    if watched.is_incomplete {
        // Watching a file that does not exist makes cargo run the script in every build.
        paths.insert(settings.work_dir().join("unknown-header").into_string());
    }
    paths.insert(settings.context.root.join("Cargo.toml").into_string());
    paths.extend(stand_ins(
        &watched.absent,
        &settings.work_dir().join("absent"),
    )?);
    Ok(paths
        .iter()
        .map(|path| format!("rerun-if-changed={path}"))
        .collect())
}

/// What to watch in place of files that do not exist, which cargo would count as changed in every
/// build.
///
/// Cargo looks at everything in a watched folder, but ignores broken links. So a folder of links to
/// the absent files changes exactly when one of them appears, and not when other files beside it
/// are edited.
#[cfg(unix)]
fn stand_ins(absent: &BTreeSet<String>, folder: &Utf8Path) -> Result<Vec<String>, FileError> {
    use std::fs::{self, File};
    use std::time::{Duration, SystemTime};

    use crate::files;

    files::remove_folder(folder)?;
    fs::create_dir_all(folder).at(folder)?;
    for (index, path) in absent.iter().enumerate() {
        if std::os::unix::fs::symlink(path, folder.join(index.to_string())).is_err() {
            return Ok(parents(absent));
        }
    }
    let long_ago = SystemTime::UNIX_EPOCH + Duration::from_secs(1);
    File::open(folder)
        .and_then(|folder| folder.set_modified(long_ago))
        .at(folder)?;
    Ok(vec![folder.to_string()])
}

#[cfg(not(unix))]
fn stand_ins(absent: &BTreeSet<String>, _: &Utf8Path) -> Result<Vec<String>, FileError> {
    Ok(parents(absent))
}

/// Where links cannot be made, this watches the whole folders that the files would appear in.
fn parents(absent: &BTreeSet<String>) -> Vec<String> {
    let folders = absent
        .iter()
        .filter_map(|path| Utf8Path::new(path).parent());
    folders.map(ToString::to_string).collect()
}
