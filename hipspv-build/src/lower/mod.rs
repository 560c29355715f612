//! Makes SPIR-V from the built-in headers fit to run.

use std::fmt;

use rspirv::binary::Assemble;

/// Why a module cannot run.
#[derive(Debug)]
pub(crate) struct Error(String);

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "the compiler made invalid SPIR-V: {}", self.0)
    }
}

impl std::error::Error for Error {}

/// Rewrites a whole program, as the compiler left it, into a module that drivers accept.
pub(crate) fn lower(spirv: &[u8]) -> Result<Vec<u8>, Error> {
    let module = rspirv::dr::load_bytes(spirv).map_err(|error| Error(error.to_string()))?;
    Ok(module
        .assemble()
        .into_iter()
        .flat_map(u32::to_le_bytes)
        .collect())
}
