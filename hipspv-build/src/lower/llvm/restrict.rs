//! Takes away what `__restrict__` has promised. LLVM reads it as a promise that no other thread
//! uses the memory either, and moves accesses across barriers.

use super::syntax;

/// Returns `assembly` without its `noalias` parameters and scopes.
pub(crate) fn without_restrict(assembly: &str) -> String {
    let mut result = String::with_capacity(assembly.len());
    for mut line in assembly.lines().map(str::to_owned) {
        syntax::replace(&mut line, " noalias ", " ");
        // Metadata of a kind that LLVM does not know means nothing to it.
        syntax::replace(&mut line, ", !noalias ", ", !was.noalias ");
        result.extend([&line, "\n"]);
    }
    result
}
