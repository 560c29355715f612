//! The host side of a library: the objects and the archive that the Rust linker takes.

mod archive;
mod cxx;
mod embed;
mod format;
mod link;
mod seal;
mod symbols;

pub(crate) use self::archive::write_archive;
pub(crate) use self::cxx::Cxx;
pub(crate) use self::link::{Names, is_from_cxx_library};
pub(crate) use self::seal::{Sealer, register_entries};
pub(crate) use self::symbols::Symbols;
