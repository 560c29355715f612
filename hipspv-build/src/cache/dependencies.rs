//! The headers that a compile read, and the places where a new one would have been read instead.

use std::collections::{BTreeMap, BTreeSet};

use camino::{Utf8Path, Utf8PathBuf};

use super::state::{State, States};
use crate::{files, includes};

/// Where a compile looks for headers.
#[derive(Debug, Default)]
pub(crate) struct SearchPath {
    pub(crate) user: Vec<Utf8PathBuf>,
    /// These come after the user's.
    pub(crate) system: Vec<Utf8PathBuf>,
}

#[derive(Debug)]
enum Expect {
    Present(State),
    /// A file that was not read is there.
    Exists,
    /// Nothing is there, in one of the user's folders.
    Absent,
    /// Nothing is there, in a system folder.
    AbsentFromSystem,
}

/// What must hold of the file system for a compile to give the same result again.
#[derive(Debug, Default)]
pub(crate) struct Dependencies(Vec<(Utf8PathBuf, Expect)>);

impl Dependencies {
    /// The dependencies of a compile that read the files `read`. `None` if one of them has
    /// changed since the build began.
    pub(super) fn record(
        read: &[Utf8PathBuf],
        search: &SearchPath,
        states: &States,
    ) -> Option<Self> {
        let mut found = BTreeMap::new();
        for (folder, names) in lookups(read, search) {
            let is_system = search.system.iter().any(|system| system == folder);
            for name in names {
                match first_missing(folder, &name) {
                    Some(path) if is_system => drop(found.insert(path, Expect::AbsentFromSystem)),
                    Some(path) => drop(found.insert(path, Expect::Absent)),
                    None => {
                        let path = folder.join(name);
                        if path.is_file() && states.changed_meanwhile(&path) {
                            return None;
                        }
                        found.insert(path.into_string(), Expect::Exists);
                    }
                }
            }
        }
        for path in read
            .iter()
            .cloned()
            .chain(gcc_versions_folder(read, search))
        {
            let state = states.of(&path)?;
            if states.changed_meanwhile(&path) {
                return None;
            }
            found.insert(path.into_string(), Expect::Present(state));
        }
        Some(Self(
            found
                .into_iter()
                .map(|(path, expect)| (path.into(), expect))
                .collect(),
        ))
    }

    pub(super) fn still_hold(&self, states: &States) -> bool {
        self.0.iter().all(|(path, expect)| match expect {
            Expect::Present(state) => states.matches(path, state),
            Expect::Exists => path.exists(),
            Expect::Absent | Expect::AbsentFromSystem => !path.exists(),
        })
    }

    pub(crate) fn present(&self) -> impl Iterator<Item = &Utf8Path> {
        let present = self
            .0
            .iter()
            .filter(|(_, expect)| matches!(expect, Expect::Present(_)));
        present.map(|(path, _)| path.as_path())
    }

    /// The places in the user's folders where a new file would change the result.
    pub(crate) fn absent(&self) -> impl Iterator<Item = &Utf8Path> {
        let absent = self
            .0
            .iter()
            .filter(|(_, expect)| matches!(expect, Expect::Absent));
        absent.map(|(path, _)| path.as_path())
    }

    /// Lines and not JSON: there are thousands, and this code runs unoptimised.
    pub(super) fn encode(&self) -> String {
        let line = |(path, expect): &(Utf8PathBuf, Expect)| match expect {
            Expect::Present(State { digest, stamp }) => format!("+{digest} {stamp} {path}\n"),
            Expect::Exists => format!("?{path}\n"),
            Expect::Absent => format!("-{path}\n"),
            Expect::AbsentFromSystem => format!("_{path}\n"),
        };
        self.0.iter().map(line).collect()
    }

    pub(super) fn decode(text: &str) -> Option<Self> {
        let entry = |line: &str| match line.split_at_checked(1)? {
            ("?", path) => Some((path.into(), Expect::Exists)),
            ("-", path) => Some((path.into(), Expect::Absent)),
            ("_", path) => Some((path.into(), Expect::AbsentFromSystem)),
            (_, fields) => {
                let (digest, fields) = fields.split_once(' ')?;
                let (stamp, path) = fields.split_once(' ')?;
                let (digest, stamp) = (digest.to_owned(), stamp.to_owned());
                Some((path.into(), Expect::Present(State { digest, stamp })))
            }
        };
        text.lines().map(entry).collect::<Option<_>>().map(Self)
    }
}

/// For each folder, the header names that may have been looked for in it.
fn lookups<'a>(
    read: &'a [Utf8PathBuf],
    search: &'a SearchPath,
) -> Vec<(&'a Utf8Path, BTreeSet<String>)> {
    let searched: Vec<&Utf8PathBuf> = search.user.iter().chain(&search.system).collect();
    let mut names = vec![BTreeSet::new(); searched.len()];
    let mut lookups = Vec::new();
    let mut user_folders = BTreeSet::new();
    let mut user_names = BTreeSet::new();
    let mut written = BTreeSet::new();
    for path in read {
        let mut is_system = false;
        for (index, folder) in searched.iter().enumerate() {
            let Some(name) = name_in(folder, path) else {
                continue;
            };
            // Found in this folder, so looked for in those before it.
            for earlier in &mut names[..index] {
                earlier.insert(name.to_owned());
            }
            if index < search.user.len() {
                user_names.insert(name.to_owned());
            } else {
                is_system = true;
            }
        }
        if let Some(folder) = path.parent().filter(|_| !is_system) {
            // What the file names may not have been found at all, or not until its own folder
            // had been tried.
            let mentioned = includes::mentioned(&files::read_text(path).unwrap_or_default());
            written.extend(mentioned.iter().cloned());
            lookups.push((folder, mentioned));
            user_folders.insert(folder);
        }
    }
    // A name that comes from a macro is not written anywhere.
    lookups.extend(
        user_folders
            .into_iter()
            .map(|folder| (folder, user_names.clone())),
    );
    for (folder, mut names) in searched.into_iter().zip(names) {
        names.extend(written.iter().cloned());
        lookups.push((folder, names));
    }
    lookups
}

fn name_in<'a>(folder: &Utf8Path, path: &'a Utf8Path) -> Option<&'a str> {
    let rest = path
        .as_str()
        .strip_prefix(folder.as_str().trim_end_matches('/'))?;
    rest.strip_prefix(['/', '\\'])
}

/// The shortest part of `folder/name` that is not there, which stands for all that is below it.
fn first_missing(folder: &Utf8Path, name: &str) -> Option<String> {
    let ends = name
        .match_indices('/')
        .map(|(end, _)| end)
        .chain([name.len()]);
    let parts = [folder.to_owned()]
        .into_iter()
        .chain(ends.map(|end| folder.join(&name[..end])));
    parts
        .into_iter()
        .find(|path| !path.exists())
        .map(Utf8PathBuf::into_string)
}

/// Clang takes C++ headers from the newest GCC that it finds, so a new one changes what is read.
fn gcc_versions_folder(read: &[Utf8PathBuf], search: &SearchPath) -> Option<Utf8PathBuf> {
    let is_used = |folder: &&Utf8PathBuf| read.iter().any(|path| name_in(folder, path).is_some());
    search.system.iter().filter(is_used).find_map(|folder| {
        let (prefix, rest) = folder.as_str().split_once("/gcc/")?;
        let (triple, _) = rest.split_once('/')?;
        Some(format!("{prefix}/gcc/{triple}").into())
    })
}
