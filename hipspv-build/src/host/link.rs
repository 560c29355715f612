//! The libraries that host code needs beside its own archive.

use camino::Utf8Path;
use object::{BinaryFormat, Object, ObjectSymbol};

use crate::files::{At, FileError};

/// The names in an object that other objects can see, as source code has them.
#[derive(Debug, Default)]
pub(crate) struct Names {
    pub(crate) defined: Vec<String>,
    pub(crate) imported: Vec<String>,
}

impl Names {
    /// Reads `data`, the contents of the object at `path`.
    pub(crate) fn read(path: &Utf8Path, data: &[u8]) -> Result<Self, FileError> {
        let object = object::File::parse(data)
            .map_err(std::io::Error::other)
            .at(path)?;
        let decoration = if object.format() == BinaryFormat::MachO {
            "_"
        } else {
            "__imp_"
        };
        let mut names = Self::default();
        for symbol in object.symbols().filter(ObjectSymbol::is_global) {
            let name = symbol.name().unwrap_or_default();
            let name = name.strip_prefix(decoration).unwrap_or(name).to_owned();
            if symbol.is_undefined() {
                names.imported.push(name);
            } else {
                names.defined.push(name);
            }
        }
        Ok(names)
    }
}

/// Whether an imported name may be the C++ standard library's. What a sealed library defines
/// itself has a prefix, and so never looks like it.
pub(crate) fn is_from_cxx_library(name: &str) -> bool {
    const OF_THE_C_LIBRARY: [&str; 2] = ["__cxa_atexit", "__cxa_finalize"];
    const STARTS: [&str; 4] = ["_Z", "__cxa_", "__dynamic_cast", "__gxx_personality"];
    STARTS.iter().any(|start| name.starts_with(start)) && !OF_THE_C_LIBRARY.contains(&name)
}
