//! Turns interfaces into Rust source.
//!
//! [`merge`] makes one list of items from the views of each source, and stops where [`compare`]
//! finds that they disagree. [`share`] finds what several sources have in common, [`name`] gives
//! each item its Rust path, and [`write`] writes them out.

mod compare;
mod error;
mod item;
mod merge;
mod name;
mod share;
mod symbol;
mod words;
mod write;

use std::collections::BTreeMap;

use crate::host_target::HostTarget;
use crate::interface::Interface;
use crate::view::View;
pub(crate) use error::Error;

/// Everything that one `Build::compile` makes.
pub(crate) struct Library<'a> {
    /// The name given to `compile`.
    pub name: &'a str,
    pub host: &'a HostTarget,
    /// The prefix of every host function's symbol.
    pub symbol_prefix: &'a str,
    /// Rust names that the user chose, by C++ name.
    pub renames: &'a BTreeMap<String, String>,
    pub modules: Vec<ModuleInterface<'a>>,
}

/// One fat binary.
pub(crate) struct ModuleInterface<'a> {
    /// The module's name in error messages.
    pub label: &'a str,
    pub wrapper_symbol: String,
    pub sources: Vec<Source<'a>>,
}

pub(crate) struct Source<'a> {
    /// The path from the crate's folder.
    pub path: &'a str,
    /// What clang appends to the symbols of kernels with internal linkage; empty without rdc.
    pub internal_suffix: &'a str,
    /// The views that were read. The first is a device's.
    pub views: Vec<(View, &'a Interface)>,
}

/// The Rust source of a library's bindings.
pub(crate) fn generate(library: &Library<'_>) -> Result<String, Error> {
    let mut sources = Vec::new();
    for (module, contents) in library.modules.iter().enumerate() {
        for source in &contents.sources {
            sources.push(merge::views(source, module)?);
        }
    }
    sources.sort_by_key(|source| source.path);
    Ok(write::library(library, &name::items(library, &sources)?))
}
