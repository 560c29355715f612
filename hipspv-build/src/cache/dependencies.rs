//! The headers that a compile read, and the places where a new one would have been read instead.

use std::collections::{BTreeMap, BTreeSet};

use camino::{Utf8Path, Utf8PathBuf};

use super::Cache;
use super::hints::{self, Hints};
use super::state::{State, States};
use crate::digest::Digest;
use crate::watched::Role;
use crate::{files, includes};

/// The folders that a compile searches, and the macros from its flags, which may name files.
#[derive(Debug, Default)]
pub(crate) struct SearchPath {
    /// The include folders in the order that clang searches them, each with the role of its files.
    pub(crate) folders: Vec<(Utf8PathBuf, Role)>,
    /// Where `#embed` looks.
    pub(crate) resources: Vec<Utf8PathBuf>,
    /// The macros of `-D` flags.
    pub(crate) defines: Vec<String>,
}

#[derive(Debug)]
enum Expect {
    Present(State, Role),
    /// A file is there, but the compile did not read it.
    Exists,
    /// Nothing is there, in one of the user's folders.
    Absent,
    /// Nothing is there, in a system folder.
    AbsentFromSystem,
    /// One of the user's files has the checkout's own path in its text. This is a digest of that
    /// path, so that the entry serves no other checkout.
    Spelled(String),
}

/// What must be true of the file system for a compile to give the same result again.
#[derive(Debug, Default)]
pub(crate) struct Dependencies {
    expected: Vec<(Utf8PathBuf, Expect)>,
    /// The compile also asks about files whose names are not known.
    pub(crate) is_incomplete: bool,
    reads_clock: bool,
}

impl Dependencies {
    /// The dependencies of a compile that read the files `read`. `None` if one of them has
    /// changed since the build began.
    pub(super) fn record(read: &[Utf8PathBuf], search: &SearchPath, cache: &Cache) -> Option<Self> {
        let states = &cache.states;
        let own = read.iter().filter(|path| !search.is_installed(path));
        let own: Vec<_> = own.map(Utf8PathBuf::as_path).collect();
        let text = |path: &&Utf8Path| files::read_text(path).unwrap_or_default();
        let texts: Vec<_> = own.iter().map(text).collect();
        let hints = Hints::of(&texts, &search.defines);

        let mut found = BTreeMap::new();
        for (folder, names) in lookups(read, own.iter().copied().zip(&texts), &hints, search) {
            let is_system = search.installed().any(|system| system == folder);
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
        let is_resource = |path: &Utf8Path| {
            let mut names = hints.resources.iter().map(Utf8Path::new);
            hints.embeds_unknown || names.any(|name| name.file_name() == path.file_name())
        };
        let role = |path: &Utf8Path| match search.is_installed(path) {
            true => Role::Installed,
            false if is_resource(path) => Role::Embedded,
            false => Role::Own,
        };
        let versions = gcc_versions_folder(read, search).map(|path| (path, Role::Installed));
        for (path, role) in read.iter().map(|it| (it.clone(), role(it))).chain(versions) {
            let state = states.of(&path)?;
            if states.changed_meanwhile(&path) {
                return None;
            }
            found.insert(path.into_string(), Expect::Present(state, role));
        }

        let named = texts.iter().flat_map(|text| cache.anchors.named_in(text));
        let named = BTreeSet::from_iter(named).into_iter();
        let named = named.map(|it| (it.into(), Expect::Spelled(Digest::of(it).short())));
        let found = found.into_iter().map(|(path, it)| (path.into(), it));
        Some(Self {
            expected: found.chain(named).collect(),
            is_incomplete: hints.asks_for_unknown,
            reads_clock: !cache.is_time_fixed && hints::reads_clock(&texts, &search.defines),
        })
    }

    /// Whether the file system alone can show that the compile would give the same result.
    pub(super) fn may_hold_again(&self) -> bool {
        !self.is_incomplete && !self.reads_clock
    }

    pub(super) fn still_hold(&self, states: &States) -> bool {
        self.expected.iter().all(|(path, expect)| match expect {
            Expect::Present(state, _) => states.matches(path, state),
            Expect::Exists => path.exists(),
            Expect::Absent | Expect::AbsentFromSystem => !path.exists(),
            Expect::Spelled(digest) => Digest::of(path.as_str()).short() == *digest,
        })
    }

    pub(crate) fn present(&self) -> impl Iterator<Item = (&Utf8Path, Role)> {
        self.expected
            .iter()
            .filter_map(|(path, expect)| match expect {
                Expect::Present(_, role) => Some((path.as_path(), *role)),
                _ => None,
            })
    }

    /// The places in the user's folders where a new file would change the result.
    pub(crate) fn absent(&self) -> impl Iterator<Item = &Utf8Path> {
        let absent = self
            .expected
            .iter()
            .filter(|(_, expect)| matches!(expect, Expect::Absent));
        absent.map(|(path, _)| path.as_path())
    }

    /// Writes one line for each path. JSON would be too slow, because there are thousands of paths
    /// and this code runs unoptimised.
    pub(super) fn encode(&self) -> String {
        let line = |(path, expect): &(Utf8PathBuf, Expect)| match expect {
            Expect::Present(State { digest, stamp }, role) => {
                format!("{}{digest} {stamp} {path}\n", *role as u8)
            }
            Expect::Exists => format!("?{path}\n"),
            Expect::Absent => format!("-{path}\n"),
            Expect::AbsentFromSystem => format!("_{path}\n"),
            Expect::Spelled(digest) => format!("={digest} {path}\n"),
        };
        // A set that must not be reused gets a last line that `decode` refuses. That line also
        // keeps its digest apart from that of a reusable set with the same paths.
        let end = (!self.may_hold_again()).then(|| format!("!{}\n", self.is_incomplete));
        self.expected.iter().map(line).chain(end).collect()
    }

    pub(super) fn decode(text: &str) -> Option<Self> {
        let entry = |line: &str| match line.split_at_checked(1)? {
            ("?", path) => Some((path.into(), Expect::Exists)),
            ("-", path) => Some((path.into(), Expect::Absent)),
            ("_", path) => Some((path.into(), Expect::AbsentFromSystem)),
            ("=", fields) => {
                let (digest, path) = fields.split_once(' ')?;
                Some((path.into(), Expect::Spelled(digest.to_owned())))
            }
            (role, fields) => {
                let roles = [Role::Installed, Role::Own, Role::Embedded];
                let role = *roles.get(role.parse::<usize>().ok()?)?;
                let (digest, fields) = fields.split_once(' ')?;
                let (stamp, path) = fields.split_once(' ')?;
                let (digest, stamp) = (digest.to_owned(), stamp.to_owned());
                Some((path.into(), Expect::Present(State { digest, stamp }, role)))
            }
        };
        Some(Self {
            expected: text.lines().map(entry).collect::<Option<_>>()?,
            ..Self::default()
        })
    }
}

impl SearchPath {
    fn installed(&self) -> impl Iterator<Item = &Utf8PathBuf> {
        let installed = self.folders.iter().filter(|it| it.1 == Role::Installed);
        installed.map(|(folder, _)| folder)
    }

    fn is_installed(&self, file: &Utf8Path) -> bool {
        self.installed().any(|it| name_in(it, file).is_some())
    }
}

/// For each folder, the names that may have been looked for in it. `own` are the user's files
/// among those `read`, with their texts.
fn lookups<'a>(
    read: &[Utf8PathBuf],
    own: impl Iterator<Item = (&'a Utf8Path, &'a String)>,
    hints: &Hints,
    search: &'a SearchPath,
) -> Vec<(&'a Utf8Path, BTreeSet<String>)> {
    let mut names = vec![BTreeSet::new(); search.folders.len()];
    // A name that comes from a macro may be used in any file.
    let mut user_names = hints.headers.clone();
    for path in read {
        for (index, (folder, role)) in search.folders.iter().enumerate() {
            let Some(name) = name_in(folder, path) else {
                continue;
            };
            // A header that was found in this folder was first looked for in the earlier ones.
            for earlier in &mut names[..index] {
                earlier.insert(name.to_owned());
            }
            if *role == Role::Own {
                user_names.insert(name.to_owned());
            }
        }
    }
    let (mut lookups, mut user_folders) = (Vec::new(), BTreeSet::new());
    let mut written = hints.headers.clone();
    for (folder, text) in own.filter_map(|(path, text)| Some((path.parent()?, text))) {
        // A header that this file names may be missing altogether. If it was found elsewhere, the
        // file's own folder was searched first.
        let mentioned = includes::mentioned(text);
        written.extend(mentioned.iter().cloned());
        lookups.push((folder, mentioned));
        user_folders.insert(folder);
    }
    lookups.extend(user_folders.into_iter().map(|it| (it, user_names.clone())));
    for ((folder, _), mut names) in search.folders.iter().zip(names) {
        names.extend(written.iter().cloned());
        lookups.push((folder, names));
    }
    let resources = search.resources.iter();
    lookups.extend(resources.map(|folder| (folder.as_path(), hints.resources.clone())));
    lookups
}

fn name_in<'a>(folder: &Utf8Path, path: &'a Utf8Path) -> Option<&'a str> {
    let rest = path
        .as_str()
        .strip_prefix(folder.as_str().trim_end_matches('/'))?;
    rest.strip_prefix(['/', '\\'])
}

/// The shortest leading part of `folder/name` that does not exist. While it is missing, so is
/// everything below it.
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
    search.installed().filter(is_used).find_map(|folder| {
        let (prefix, rest) = folder.as_str().split_once("/gcc/")?;
        let (triple, _) = rest.split_once('/')?;
        Some(format!("{prefix}/gcc/{triple}").into())
    })
}
