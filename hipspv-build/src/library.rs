//! The result of a build, whether the engine made it or it was stored in the crate.

use camino::Utf8PathBuf;
use hipspv_format::target::Target;

use crate::json;
use crate::watched::Watched;

/// A library that has been built.
#[derive(Debug)]
pub struct Library {
    /// The files that it consists of.
    pub products: Products,
    /// The device targets that it has code for.
    pub targets: Vec<Target>,
    /// What else its host code must be linked with, in the linker's order.
    pub links: Vec<Link>,
    /// The warnings of the compilers and the engine, without repeats.
    pub warnings: Vec<String>,
    pub(crate) watched: Watched,
}

/// Where a library's results go.
#[derive(Clone, Debug)]
pub struct Products {
    /// The fat binaries.
    pub bundles: Vec<Utf8PathBuf>,
    /// The Rust bindings.
    pub bindings: Utf8PathBuf,
    /// The archive that the program is linked with.
    pub archive: Utf8PathBuf,
}

/// A library that a program must be linked with.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Link {
    /// One that the linker finds by this name.
    System(String),
    /// A shared library in a folder that neither the linker nor the loader looks in.
    Shared {
        /// Its name, as `-l` takes it.
        name: String,
        /// Its folder.
        folder: Utf8PathBuf,
    },
    /// The archive at this path.
    Static(Utf8PathBuf),
}

json::choice!(Link {
    System(name),
    Shared { name, folder },
    Static(path),
});
