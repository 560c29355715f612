//! Points a new crate at the libraries that this command was built with.

use std::{env, fs};

use anyhow::{Result, ensure};
use camino::Utf8Path;
use toml_edit::{DocumentMut, InlineTable, Item, value};
use xshell::{Shell, cmd};

use crate::cargo;

const VERSION: &str = env!("CARGO_PKG_VERSION");

/// Where to get the `hipspv` and `hipspv-build` crates that go with this command.
#[derive(Debug, PartialEq, Eq)]
pub(crate) enum Origin {
    Registry,
    Git {
        url: String,
        revision: String,
    },
    /// A checkout, or unpacked `.crate` files.
    Folders,
}

impl Origin {
    pub(crate) fn find() -> Result<Self> {
        let recorded = install_record().and_then(|record| Self::from_record(&record));
        let origin = match recorded {
            // `cargo install` may have used a replacement for the registry, which is not configured
            // here.
            Some(Self::Registry) if !registry_has_engine()? => Self::Folders,
            recorded => recorded.unwrap_or(Self::Folders),
        };
        if origin == Self::Folders {
            for folder in [
                hipspv::SOURCE_FOLDER,
                hipspv_build::SOURCE_FOLDER,
                hipspv_format::SOURCE_FOLDER,
            ] {
                ensure!(
                    Utf8Path::new(folder).join("Cargo.toml").is_file(),
                    "a new crate needs {folder}, which this command was built from, and it is \
                     gone; install cargo-hipspv again and keep its sources"
                );
            }
        }
        Ok(origin)
    }

    /// Reads the source out of a line such as `"cargo-hipspv 0.1.0 (git+URL?branch=B#REV)" = […]`.
    fn from_record(record: &str) -> Option<Self> {
        let record: DocumentMut = record.parse().ok()?;
        let start = format!("{} {VERSION} (", env!("CARGO_PKG_NAME"));
        let source = (record.get("v1")?.as_table()?.iter())
            .find_map(|(package, _)| package.strip_prefix(&start)?.strip_suffix(')'))?;
        match source.split_once('+')? {
            ("registry" | "sparse", _) => Some(Self::Registry),
            ("git", location) => {
                let (url, revision) = location.rsplit_once('#')?;
                Some(Self::Git {
                    url: url.split('?').next()?.to_owned(),
                    revision: revision.to_owned(),
                })
            }
            _ => None,
        }
    }

    pub(super) fn shim(&self) -> Item {
        self.dependency(hipspv::SOURCE_FOLDER)
    }

    pub(super) fn engine(&self) -> Item {
        self.dependency(hipspv_build::SOURCE_FOLDER)
    }

    /// The `[patch]` for `hipspv-format`, which packaged crates look for in the registry.
    pub(super) fn patch(&self) -> Option<Item> {
        let engine = Utf8Path::new(hipspv_build::SOURCE_FOLDER);
        let is_packaged = engine.join("Cargo.toml.orig").is_file();
        (*self == Self::Folders && is_packaged)
            .then(|| self.dependency(hipspv_format::SOURCE_FOLDER))
    }

    fn dependency(&self, folder: &str) -> Item {
        let source = match self {
            Self::Registry => return value(VERSION),
            Self::Git { url, revision } => vec![("git", &url[..]), ("rev", revision)],
            Self::Folders => vec![("path", folder)],
        };
        let fields = [("version", VERSION)].into_iter().chain(source);
        value(InlineTable::from_iter(fields))
    }
}

/// What `cargo install` wrote beside the `bin` folder that it put this command in.
fn install_record() -> Option<String> {
    let command = env::current_exe().ok()?;
    fs::read_to_string(command.parent()?.with_file_name(".crates.toml")).ok()
}

fn registry_has_engine() -> Result<bool> {
    let (sh, cargo) = (Shell::new()?, cargo::program());
    let info = cmd!(sh, "{cargo} info hipspv-build@{VERSION}");
    Ok(info.ignore_status().output()?.status.success())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn origin(source: &str) -> Option<Origin> {
        let other = "'other 1.0.0 (git+file:///other#1)' = ['other']";
        let ours = format!("'cargo-hipspv {VERSION} ({source})' = ['cargo-hipspv']");
        Origin::from_record(&format!("[v1]\n{other}\n{ours}"))
    }

    #[test]
    fn each_kind_of_install_is_told_apart() {
        let git = Origin::Git {
            url: "file:///my%20repo".to_owned(),
            revision: "abc123".to_owned(),
        };
        assert_eq!(origin("git+file:///my%20repo?tag=v1#abc123"), Some(git));
        assert_eq!(origin("sparse+https://a.test/"), Some(Origin::Registry));
        assert_eq!(origin("path+file:///checkout"), None);
    }
}
