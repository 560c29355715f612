//! Splits vectors into their lanes. SPIR-V has only five lengths, and both ways to it fail on much
//! that can be done with those. Drivers form vectors again where their devices gain by it.
//!
//! The optimiser makes one integer of a whole vector to compare or test it, so integers of more
//! than 64 bits are split too, into words.

mod calls;
mod lanes;
mod memory;
mod parts;
mod storage;
mod wide;

use self::parts::is_split;
use self::storage::Storage;
use super::editor::{self, Editor};
use super::instruction::Instruction;
use super::syntax;

pub(super) fn split(assembly: &str) -> String {
    if !parts::may_be_in(assembly) {
        return assembly.to_owned();
    }
    let storage = Storage::new(assembly);
    editor::rewrite(assembly, "part", |editor, line| {
        let line = storage.with_constant_addresses(line);
        if let Some(definition) = storage.definition(&line) {
            return editor.push(definition);
        }
        let Some(mut it) = Instruction::parse(&line) else {
            return wide::other(editor, &line);
        };
        if storage.adapt(&mut it) {
            editor.put(&it);
        } else if it.types().any(is_split) && !is_device_function(&line) {
            replace(editor, it);
        } else {
            editor.push(line);
        }
    })
}

/// Whether `line` declares one of SPIR-V's own instructions, which keep their vectors.
fn is_device_function(line: &str) -> bool {
    syntax::function_name(line).is_some_and(calls::is_instruction)
}

fn replace(editor: &mut Editor, it: Instruction) {
    let result = match (&*it.opcode, it.intrinsic()) {
        ("declare", Some(_)) => return,
        ("define" | "declare", _) => return calls::head(editor, it),
        ("ret", _) => return calls::ret(editor, &it.operands[0]),
        ("call", None) => calls::call(editor, &it),
        ("load", _) if !it.has("atomic") => {
            memory::Access::of(&it, &it.operands[0]).load(editor, &it.ty)
        }
        ("store", _) if !it.has("atomic") => {
            return memory::Access::of(&it, &it.operands[1]).store(editor, &it.operands[0]);
        }
        ("bitcast", _) => parts::bitcast(editor, &it.operands[0], &it.ty),
        ("insertelement", _) => lanes::compute(editor, &it),
        _ => match it.types().find_map(parts::wide_bits) {
            Some(bits) => wide::compute(editor, &it, bits),
            None => lanes::compute(editor, &it),
        },
    };
    if let (Some(name), Some(first)) = (&it.result, result.first()) {
        // Each use knows from the type whether to ask for the whole or for parts.
        editor.assign(Some(name), first.clone());
        parts::assign(editor, name, result);
    }
}
