//! Rewrites the ordinary LLVM that the translator refuses or the backend crashes on.

use std::collections::HashSet;

use super::relocate::Relocator;
use super::{atomics, classify, maths, narrow, overflow, syntax, vectors, widen};

/// Returns a module that means the same as `assembly` to [`crate::lower::lower`].
pub(crate) fn repair(assembly: &str) -> String {
    // The order matters: a rewrite may produce code that a later one has to remove.
    let rewrites = [
        vectors::split,
        atomics::expand,
        replace_lines,
        narrow::widen,
        maths::spell_out,
    ];
    let start = assembly.to_owned();
    rewrites.iter().fold(start, |module, next| next(&module))
}

/// The repairs that need no lowering after them, for the SPIR-V that ROCm finishes.
pub(crate) fn repair_for_amd(assembly: &str) -> String {
    atomics::expand(&vectors::split(assembly))
}

/// The repairs that each take one line on its own.
fn replace_lines(assembly: &str) -> String {
    let functions: HashSet<&str> = assembly.lines().filter_map(syntax::function_name).collect();
    let mut relocator = Relocator::new(functions);
    let mut repaired = String::with_capacity(assembly.len());
    for (number, line) in assembly.lines().enumerate() {
        let replacement = overflow::definition(line)
            .or_else(|| classify::definition(line))
            .or_else(|| widen::replacement(line, number))
            .or_else(|| relocator.take_addresses(line));
        let mut line = replacement.unwrap_or_else(|| line.to_owned());
        // An array without a size, as `extern __shared__` has. In a struct, one element would
        // move what follows.
        if !line.starts_with('%') {
            syntax::replace(&mut line, "[0 x ", "[1 x ");
        }
        for operation in overflow::OPERATIONS
            .iter()
            .filter(|_| line.contains(".with.overflow.i"))
            .collect::<Vec<_>>()
        {
            let name = format!("{operation}.with.overflow.i");
            syntax::replace(&mut line, &format!("@llvm.{name}"), &format!("@{name}"));
        }
        let name = classify::NAME;
        syntax::replace(&mut line, &format!("@llvm.{name}"), &format!("@{name}"));
        repaired.extend([&line, "\n"]);
    }
    repaired + &relocator.finish()
}
