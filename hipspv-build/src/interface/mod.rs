//! What a source offers to Rust, as the compiler sees it.

use std::fmt;
use std::str::FromStr;

use camino::{Utf8Path, Utf8PathBuf};
use hipspv_format::target::{ParseTargetError, Target};
use serde::{Deserialize, Serialize};

pub(crate) type Error = std::io::Error;

/// One pass over a source.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum View {
    Device(Target),
    Host,
}

impl fmt::Display for View {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Device(target) => target.fmt(f),
            Self::Host => f.write_str("host"),
        }
    }
}

impl FromStr for View {
    type Err = ParseTargetError;

    fn from_str(name: &str) -> Result<Self, Self::Err> {
        match name {
            "host" => Ok(Self::Host),
            _ => name.parse().map(Self::Device),
        }
    }
}

#[derive(Default, Deserialize, Serialize)]
pub(crate) struct Interface {
    pub(crate) has_errors: bool,
    pub(crate) has_host_code: bool,
    pub(crate) uses_system_headers: bool,
    pub(crate) varies_by_view: bool,
    pub(crate) kernels: Vec<()>,
    pub(crate) defines: Vec<String>,
    pub(crate) declares: Vec<String>,
}

impl Interface {
    pub(crate) fn is_empty(&self) -> bool {
        false
    }
}

pub(crate) struct Reading {
    pub(crate) interface: Interface,
    pub(crate) files: Vec<Utf8PathBuf>,
}

pub(crate) struct Libclang;

impl Libclang {
    pub(crate) fn load(_: &Utf8Path) -> Result<Self, Error> {
        Ok(Self)
    }
}

pub(crate) fn read(
    _: &Libclang,
    source: &Utf8Path,
    _: &[String],
    _: &Utf8Path,
) -> Result<Reading, Error> {
    Ok(Reading {
        interface: Interface::default(),
        files: vec![source.to_owned()],
    })
}
