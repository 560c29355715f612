//! Makes cargo notice when a symbolic link is pointed somewhere else.
//!
//! Cargo looks only at the modification time of a link's target, and the new target may be older
//! than the old one.

use std::collections::HashSet;

use camino::{Utf8Path, Utf8PathBuf};

/// The longest path that the system takes, where that is a hard limit.
const LONGEST_PATH: Option<usize> = match (cfg!(target_os = "linux"), cfg!(unix)) {
    (true, _) => Some(4095),
    (_, true) => Some(1023),
    _ => None,
};

/// The paths that cargo must watch to notice a change to any link on the way to one of `paths`.
/// Links on the way to the `fixed` folders are left out, because cargo chose those paths itself.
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
                // For a link to a folder, cargo reads the link's own time. For any other link, only
                // the time of the folder that holds it shows a change.
                witnesses.push(shallow(if part.is_dir() { part } else { folder }));
                // A broken link is not followed, because links that form a loop would make ever
                // longer paths.
                pending.extend(part.exists().then(|| folder.join(target)));
            }
        }
    }
    witnesses
}

/// A path to `folder` that makes cargo read the folder's own time, but not look inside it, where
/// `target/` may be. The path is padded to the system's limit, so every path below it is too long
/// to open, and cargo skips what it cannot open.
fn shallow(folder: &Utf8Path) -> String {
    let room = LONGEST_PATH.map_or(0, |longest| longest.saturating_sub(folder.as_str().len()));
    // The padding is mostly `/..`, because cargo would remove repeated slashes.
    format!("{}{}{folder}", "/..".repeat(room / 3), "/".repeat(room % 3))
}
