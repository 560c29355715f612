//! Carries source lines from LLVM's line tables into lowered SPIR-V, as `OpLine`.
//!
//! No emitter does that well. LLVM's backend writes no lines, and the debug information of clang
//! 22's backend and of the translator is not valid. So the line tables become calls, which any
//! emitter passes on ([`mark`]). Those are taken out again before lowering, which therefore makes
//! the same choices as without them, and its result is annotated ([`Lines`]).

mod llvm;
mod spirv;

pub(crate) use self::llvm::mark;
pub(crate) use self::spirv::Lines;

/// Starts the name of a function that marks a place in a file, given a line and a column. The
/// file's name follows in hexadecimal, so that no emitter takes part of it for a built-in's.
const MARKER: &str = "__hipspv_line_";
