//! Turns an interface into Rust source.

use std::collections::BTreeMap;

use crate::host::HostTarget;
use crate::interface::{Error, Interface, Libclang, View};

pub(crate) struct Library<'a> {
    pub(crate) host: &'a HostTarget,
    pub(crate) symbol_prefix: &'a str,
    pub(crate) renames: &'a BTreeMap<String, String>,
    pub(crate) modules: Vec<Module<'a>>,
}

pub(crate) struct Module<'a> {
    pub(crate) label: &'a str,
    pub(crate) wrapper_symbol: String,
    pub(crate) sources: Vec<Source<'a>>,
}

pub(crate) struct Source<'a> {
    pub(crate) path: &'a str,
    pub(crate) internal_suffix: &'a str,
    pub(crate) views: Vec<(View, &'a Interface)>,
}

pub(crate) fn generate(_: &Libclang, _: &Library) -> Result<String, Error> {
    Ok(String::new())
}
