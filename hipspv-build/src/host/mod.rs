//! The host side of a library: the objects and the archive that the Rust linker takes.

mod archive;
mod embed;
mod error;
mod symbols;
mod target;

pub(crate) use archive::write_archive;
pub use error::Error;
pub(crate) use symbols::Symbols;
pub use target::HostTarget;
