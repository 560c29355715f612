//! Operations on vectors, lane by lane.

use super::parts;
use crate::lower::error::Construct;
use crate::lower::llvm::bits::WORD;
use crate::lower::llvm::editor::Editor;
use crate::lower::llvm::instruction::{Instruction, Operand};
use crate::lower::llvm::types;

/// Writes what stands for `it`, and returns the parts of its result.
pub(super) fn compute(editor: &mut Editor, it: &Instruction) -> Vec<Operand> {
    let operands: Vec<_> = it.operands.iter().map(parts::of).collect();
    match (&*it.opcode, it.intrinsic().unwrap_or_default()) {
        ("extractelement", _) => vec![extract(editor, &operands[0], &it.operands[1])],
        ("insertelement", _) => {
            let mut lanes = operands[0].clone();
            // Clang 22 extends a `bool` to the width of its whole vector.
            let value = editor.cast("trunc", &operands[1][0], &lanes[0].ty);
            insert(editor, &mut lanes, &value, &it.operands[2]);
            lanes
        }
        ("shufflevector", _) => {
            let both = operands[..2].concat();
            let pick = |index| extract(editor, &both, index);
            operands[2].iter().map(pick).collect()
        }
        (_, name) if name.starts_with("vector.reduce.") => {
            let operation = name.split('.').nth(2).unwrap_or_default();
            let lanes = operands.concat().into_iter();
            Vec::from_iter(lanes.reduce(|all, next| combine(editor, operation, all, next)))
        }
        (_, name) if name.starts_with("masked.") || name.contains("vector.") => {
            editor.refuse(&Construct::Intrinsic(format!("llvm.{name}")));
            parts::of(&Operand::new(&it.ty, "undef"))
        }
        _ => {
            let split = it.types().find_map(parts::of_type);
            let lanes = 0..split.map_or(1, |(count, _)| count);
            lanes.map(|lane| one(editor, it, &operands, lane)).collect()
        }
    }
}

/// Does `it` on one part of each of `operands`, or on the whole of one that is not split.
pub(super) fn one(
    editor: &mut Editor,
    it: &Instruction,
    operands: &[Vec<Operand>],
    index: usize,
) -> Operand {
    let part = |all: &Vec<Operand>| all.get(index).unwrap_or(&all[0]).clone();
    let operands: Vec<_> = operands.iter().map(part).collect();
    let ty = parts::of_type(&it.ty).map_or(it.ty.clone(), |(_, part)| part);
    if it.intrinsic().is_some() {
        let name: Vec<_> = it.callee[1..].split('.').map(without_length).collect();
        return editor.call(&ty, &name.join("."), &operands);
    }
    let scalar = Instruction {
        ty,
        operands,
        ..it.clone()
    };
    editor.emit(&scalar.ty, &scalar)
}

/// `f32` for the `v6f32` in an intrinsic's name.
fn without_length(part: &str) -> &str {
    let is_digit = |it: char| it.is_ascii_digit();
    let rest = part.strip_prefix('v').filter(|it| it.starts_with(is_digit));
    rest.map_or(part, |it| it.trim_start_matches(is_digit))
}

/// The lane that a constant index picks. Any will do for one that is out of range or undefined.
fn constant_lane(index: &Operand, length: usize) -> Option<usize> {
    let lane = index.value.parse().unwrap_or(0);
    (!index.value.starts_with('%')).then_some(lane % length)
}

fn extract(editor: &mut Editor, lanes: &[Operand], index: &Operand) -> Operand {
    if let Some(lane) = constant_lane(index, lanes.len()) {
        return lanes[lane].clone();
    }
    let index = editor.cast("zext", index, WORD);
    let mut picked = lanes[0].clone();
    for (lane, value) in lanes.iter().enumerate().skip(1) {
        let is_picked = editor.compare("eq", &index, lane);
        picked = editor.select(&is_picked, value, &picked);
    }
    picked
}

fn insert(editor: &mut Editor, lanes: &mut [Operand], value: &Operand, index: &Operand) {
    if let Some(lane) = constant_lane(index, lanes.len()) {
        return lanes[lane].clone_from(value);
    }
    let index = editor.cast("zext", index, WORD);
    for (lane, old) in lanes.iter_mut().enumerate() {
        let is_picked = editor.compare("eq", &index, lane);
        *old = editor.select(&is_picked, value, old);
    }
}

/// One step of a reduction.
fn combine(editor: &mut Editor, operation: &str, all: Operand, next: Operand) -> Operand {
    let intrinsic = match (operation, &*all.ty) {
        ("add", "i1") => return editor.binary("xor", &all, next.value),
        ("mul" | "umin" | "smax", "i1") => return editor.binary("and", &all, next.value),
        ("umax" | "smin", "i1") => return editor.binary("or", &all, next.value),
        ("smin" | "smax" | "umin" | "umax", _) => operation,
        ("fmin", _) => "minnum",
        ("fmax", _) => "maxnum",
        ("fminimum" | "fmaximum", _) => &operation[1..],
        _ => return editor.binary(operation, &all, next.value),
    };
    let ty = all.ty.clone();
    let name = format!("llvm.{intrinsic}.{}", types::suffix(&ty));
    editor.call(&ty, &name, &[all, next])
}
