//! Has cargo notice that a symbolic link has been pointed elsewhere.
//!
//! Cargo compares the time of what a path leads to, and the new target may be older than the old.

use std::collections::HashSet;

use camino::{Utf8Path, Utf8PathBuf};

/// The longest path that the system takes, where that is a hard limit.
const LONGEST_PATH: Option<usize> = match (cfg!(target_os = "linux"), cfg!(unix)) {
    (true, _) => Some(4095),
    (_, true) => Some(1023),
    _ => None,
};

/// What to watch for the links on the way to any of `paths`. Those on the way to the `fixed`
/// folders are cargo's own business.
pub(super) fn witnesses<'a>(
    paths: impl Iterator<Item = &'a String>,
    fixed: &[&Utf8Path],
) -> Vec<String> {
    let fixed = fixed.iter().flat_map(|folder| folder.ancestors());
    let mut seen: HashSet<String> = fixed.map(ToString::to_string).collect();
    let mut pending: Vec<Utf8PathBuf> = paths.map(Into::into).collect();
    let mut witnesses = Vec::new();
    while let Some(path) = pending.pop() {
        let parts = path.ancestors();
        for part in parts.take_while(|part| seen.insert(part.to_string())) {
            if let (Ok(target), Some(folder)) = (part.read_link_utf8(), part.parent()) {
                // Cargo reads the time of a link to a folder. For any other link, there is only
                // that of the folder which it is in.
                witnesses.push(shallow(if part.is_dir() { part } else { folder }));
                // Links that lead in a circle would make ever longer paths.
                pending.extend(part.exists().then(|| folder.join(target)));
            }
        }
    }
    witnesses
}

/// A spelling of `folder` with which cargo reads its own time, and nothing inside it, where
/// `target/` may be. Cargo skips what it cannot read, and this is too long for a name to follow.
fn shallow(folder: &Utf8Path) -> String {
    let room = LONGEST_PATH.map_or(0, |longest| longest.saturating_sub(folder.as_str().len()));
    // Cargo would take slashes alone out again.
    format!("{}{}{folder}", "/..".repeat(room / 3), "/".repeat(room % 3))
}
