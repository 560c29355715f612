//! Reads environment variables, and remembers which, so that cargo can watch them.

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::env;

use camino::Utf8PathBuf;

use crate::host_target::HostTarget;

/// The Rust target of the machine that builds.
pub(crate) const BUILD_MACHINE: &str = env!("HIPSPV_BUILD_MACHINE");

pub(crate) fn is_build_machine(host: &HostTarget) -> bool {
    host.to_string() == BUILD_MACHINE
}

/// The environment of one build.
#[derive(Debug, Default)]
pub(crate) struct Env {
    read: RefCell<BTreeSet<String>>,
    is_empty: bool,
}

impl Env {
    /// An environment in which nothing is set.
    #[cfg(test)]
    pub(crate) fn empty() -> Self {
        Self {
            is_empty: true,
            ..Self::default()
        }
    }

    /// The value of a variable that can change the build. An empty one counts as unset.
    pub(crate) fn get(&self, name: &str) -> Option<String> {
        self.watch(name);
        unwatched(name).filter(|_| !self.is_empty)
    }

    /// The path in a variable that can change the build.
    pub(crate) fn path(&self, name: &str) -> Option<Utf8PathBuf> {
        camino::absolute_utf8(self.get(name)?).ok()
    }

    /// Notes a variable that other code reads on the build's behalf.
    pub(crate) fn watch(&self, name: &str) {
        self.read.borrow_mut().insert(name.to_owned());
    }

    /// Every variable read so far.
    pub(crate) fn watched(&self) -> BTreeSet<String> {
        self.read.borrow().clone()
    }
}

/// The value of a variable that cargo sets itself, or that does not change the build's result.
pub(crate) fn unwatched(name: &str) -> Option<String> {
    env::var(name).ok().filter(|value| !value.is_empty())
}

/// The folders of `PATH`. It is not watched, because editors and shells rarely agree on it and
/// would keep undoing each other's builds. The tools found on it are watched instead.
pub(crate) fn search_path() -> Vec<Utf8PathBuf> {
    env::split_paths(&env::var_os("PATH").unwrap_or_default())
        .filter_map(|folder| Utf8PathBuf::from_path_buf(folder).ok())
        .filter(|folder| folder.is_absolute())
        .collect()
}
