//! What LLVM's optimiser may not do to device code, on any target.
//!
//! It reasons about one thread at a time, and so breaks ordinary kernels whose threads cooperate.

use super::command::Command;
use crate::toolchain::Compiler;

/// The options for LLVM, wherever it optimises device code.
pub(super) const FOR_COOPERATING_THREADS: [&str; 2] = [
    // Otherwise a loop that starts and ends with the same test becomes one loop for each outcome,
    // and threads no longer meet at its barriers and shuffles.
    "-simplifycfg-max-small-block-size=-1",
    // Otherwise a load through a `__restrict__` pointer is reused across `__syncthreads()`, before
    // inlining has shown the fences in that.
    "-available-load-scan-limit=1",
];

/// The first clang in which not even a fence orders the accesses through a `__restrict__` pointer.
const FIRST_TO_IGNORE_FENCES: u32 = 23;

/// Adds the flags for a device pass.
pub(super) fn device_flags(command: Command) -> Command {
    // A lane may hand a variable that it never set to a shuffle, or to a function that leads to
    // one. Otherwise clang concludes that the lane's path is never taken.
    let command = command.xclang(["-no-enable-noundef-analysis"]);
    command.args(
        FOR_COOPERATING_THREADS
            .into_iter()
            .flat_map(|it| ["-mllvm", it]),
    )
}

/// The definitions that do away with `__restrict__`, where it cannot be made safe. The host pass
/// needs them too, because the word can be part of a kernel's mangled name.
pub(super) fn without_restrict(compiler: &Compiler) -> &'static [&'static str] {
    if compiler.clang.version >= FIRST_TO_IGNORE_FENCES {
        &["-D__restrict__=", "-D__restrict="]
    } else {
        &[]
    }
}
