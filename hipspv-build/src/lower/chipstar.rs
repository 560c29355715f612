//! Finishes a module that chipStar's own passes have lowered.

use std::collections::HashSet;

use hipspv_format::spirv::NEEDS_CHIPSTAR;
use spirv::{Decoration, LinkageType, Op};

use super::Error;
use super::error::Construct;
use super::ir::{string_from, string_words};

const HEADER_WORDS: usize = 5;

/// What must come before debug information, which our mark counts as.
const BEFORE_THE_MARK: [Op; 7] = [
    Op::Capability,
    Op::Extension,
    Op::ExtInstImport,
    Op::MemoryModel,
    Op::EntryPoint,
    Op::ExecutionMode,
    Op::ExecutionModeId,
];

/// Marks the module as one for chipStar's runtime alone, and stops at a symbol that not even
/// that runtime defines.
pub(crate) fn mark_for_chipstar(spirv: &[u8]) -> Result<Vec<u8>, Error> {
    let mut words: Vec<u32> = spirv
        .as_chunks()
        .0
        .iter()
        .copied()
        .map(u32::from_le_bytes)
        .collect();
    let (mut position, mut mark_at) = (HEADER_WORDS, HEADER_WORDS);
    let (mut kernels, mut kernel_bodies) = (HashSet::new(), HashSet::new());
    while let Some(first) = words.get(position) {
        let mut end = position + (first >> 16) as usize;
        let operands = words
            .get(position + 1..end)
            .ok_or(Error::Malformed("an instruction is cut short"))?;
        match (Op::from_u32(first & 0xffff), operands) {
            (Some(Op::EntryPoint), [_, _, name @ ..]) => {
                kernels.insert(string_from(name));
                mark_at = end;
            }
            (Some(op), _) if BEFORE_THE_MARK.contains(&op) => mark_at = end,
            (Some(Op::Decorate), [_, decoration, name @ .., linkage])
                if (*decoration, *linkage)
                    == (
                        Decoration::LinkageAttributes as u32,
                        LinkageType::Import as u32,
                    ) =>
            {
                let symbol = string_from(name);
                if !comes_at_run_time(&symbol) {
                    return Err(Construct::Undefined(symbol).in_function("the module"));
                }
            }
            (Some(Op::Decorate), [function, decoration, name @ .., _])
                if *decoration == Decoration::LinkageAttributes as u32
                    && kernels.contains(&string_from(name)) =>
            {
                kernel_bodies.insert(*function);
            }
            // Clang lists the kernels that host code launches from other files, only so that they
            // are linked in. Nothing reads the list, and drivers fail on a kernel's address.
            (Some(Op::ConstantFunctionPointerINTEL), [_, _, function])
                if kernel_bodies.contains(function) =>
            {
                end -= 1;
                words.remove(end);
                words[position] = 3 << 16 | Op::ConstantNull as u32;
            }
            _ => {}
        }
        position = end;
    }
    let text = string_words(NEEDS_CHIPSTAR);
    let opcode = (text.len() as u32 + 1) << 16 | Op::SourceExtension as u32;
    words.splice(mark_at..mark_at, [opcode].into_iter().chain(text));
    Ok(words.into_iter().flat_map(u32::to_le_bytes).collect())
}

/// chipStar's runtime links in its atomics and ballots, and drivers have the rest.
fn comes_at_run_time(symbol: &str) -> bool {
    ["__chip_", "__spirv_", "llvm.", "sub_group_"]
        .iter()
        .any(|part| symbol.contains(part))
}
