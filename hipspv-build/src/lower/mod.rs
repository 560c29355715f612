//! Makes SPIR-V from the built-in headers fit to run.
//!
//! Clang's output still holds what OpenCL has no word for: dynamic shared memory, variables that
//! the host can reach, C's `printf`, threads that leave early. Each pass rewrites one of these in
//! the way that chipStar's runtime expects, so that the same image runs there and on plain OpenCL.

mod chipstar;
mod error;
mod ir;
mod llvm;
mod passes;

pub(crate) use self::chipstar::mark_for_chipstar;
pub(crate) use self::error::Error;
use self::ir::Ir;
pub(crate) use self::llvm::{repair, repair_for_amd, without_restrict};

/// Rewrites a whole program, as the compiler left it, into a module that drivers accept.
pub(crate) fn lower(spirv: &[u8]) -> Result<Vec<u8>, Error> {
    let mut module = Ir::read(spirv)?;
    passes::run(&mut module)?;
    module.write()
}
