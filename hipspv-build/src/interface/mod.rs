//! What a source offers to Rust, as the compiler sees it.
//!
//! [`read`] parses one [view](crate::view::View) of a source with libclang and returns plain data, which can be
//! cached and needs no compiler afterwards.

#![allow(non_upper_case_globals, reason = "libclang's constants")]

mod bounds;
mod clang;
mod constants;
mod defaults;
mod digests;
mod files;
mod items;
mod layout;
mod linking;
mod model;
mod names;
mod probe;
mod scalars;
mod stored;
mod types;
mod warp_size;

use std::fmt;

use camino::{Utf8Path, Utf8PathBuf};

pub(crate) use clang::Libclang;
pub(crate) use model::*;

use crate::depfile;

/// An interface, and the files that it was read from.
pub(crate) struct Reading {
    pub interface: Interface,
    /// Every file that was read, but perhaps not those in the precompiled header.
    pub files: Vec<Utf8PathBuf>,
}

/// Why a source could not be read at all. Mistakes in its code are not among the reasons.
#[derive(Debug)]
pub(crate) enum Error {
    /// libclang could not be loaded.
    Load {
        /// The library's file.
        path: Utf8PathBuf,
        /// What the loader said.
        reason: String,
    },
    /// libclang crashed.
    Crash(Utf8PathBuf),
    /// libclang could not start on the source: the file, a flag or the precompiled header is unfit.
    Refused(Utf8PathBuf),
}

/// Reads the interface of `source`, given the clang driver's arguments for one view of it.
///
/// Nothing in the result depends on where `root`, the crate's folder, is. `list` is a file to
/// overwrite.
pub(crate) fn read(
    libclang: &Libclang,
    source: &Utf8Path,
    args: &[String],
    root: &Utf8Path,
    list: &Utf8Path,
) -> Result<Reading, Error> {
    let own_args = [args, &bounds::flags(), &depfile::flags(list)].concat();
    let unit = libclang.parse_file(source, &own_args)?;
    let (cursors, files) = (unit.user_cursors(), unit.files());
    let declarations = items::declarations(&cursors);
    let mut interface = Interface::default();
    // libclang's queries can crash on declarations that it has not made sense of.
    if unit.has_errors() {
        interface.has_errors = true;
    } else {
        let records;
        (interface, records) = items::read(&declarations, types::Types::new(args));
        defaults::evaluate(libclang, source, args, &records, &mut interface.definitions)?;
        interface.constants.extend(probe::macros(
            libclang,
            args,
            &cursors,
            &interface.constants,
        )?);
        let has_extern = files::have_extern_templates(&files);
        let templates = linking::open_templates(&declarations, has_extern);
        interface.declares.extend(templates);
        interface.host_uses_warp_size =
            files::mention_warp_size(&files) && warp_size::is_used_by_host(&declarations);
    }
    interface.has_host_code = declarations.into_iter().any(linking::is_host_code);
    // `__FILE__` would tie the bindings to this checkout.
    interface
        .constants
        .retain(|constant| match &constant.value {
            Value::Text(text) => !(root.is_absolute() && text.contains(root.as_str())),
            _ => true,
        });

    let headers = files::system_headers(&cursors);
    interface.uses_system_headers = !headers.is_empty();
    interface.varies_by_view |= files::may_vary_by_view(&files)
        || headers.iter().any(|header| files::is_third_party(header));
    // There is no list if a header is missing.
    let included = |_| files.iter().map(|file| file.path()).collect();
    let files = depfile::read(list).unwrap_or_else(included);
    Ok(Reading { interface, files })
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Load { path, reason } => write!(f, "cannot load libclang from {path}: {reason}"),
            Self::Crash(source) => write!(f, "libclang crashed while reading {source}"),
            Self::Refused(source) => write!(f, "libclang cannot read {source} with these flags"),
        }
    }
}

impl std::error::Error for Error {}
