//! The files that a build's result depends on.

use std::collections::{BTreeMap, BTreeSet};

/// How a build uses a file. Each role needs closer watching than the one before it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Role {
    /// It is part of a toolchain or of the system.
    Installed,
    /// It is the user's.
    Own,
    /// It is the user's and is read by `#embed`, so even its line ends affect the result.
    Embedded,
}

/// What would change a build's result.
#[derive(Clone, Debug, Default)]
pub(crate) struct Watched {
    pub(crate) present: BTreeMap<String, Role>,
    /// Where a new file would change the result.
    pub(crate) absent: BTreeSet<String>,
    /// Whether there may be more such places, which are not known.
    pub(crate) is_incomplete: bool,
}

impl Watched {
    /// Adds files or folders that exist. One that is added with several roles keeps the highest.
    pub(crate) fn add(&mut self, role: Role, paths: impl IntoIterator<Item: ToString>) {
        for path in paths {
            let known = self.present.entry(path.to_string()).or_insert(role);
            *known = role.max(*known);
        }
    }

    pub(crate) fn remove(&mut self, is_unwanted: impl Fn(&str) -> bool) {
        self.present.retain(|path, _| !is_unwanted(path));
        self.absent.retain(|path| !is_unwanted(path));
    }
}
