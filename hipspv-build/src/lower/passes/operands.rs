//! Supplies the thread's indices, and the operands that LLVM's backend gets wrong.

use spirv::{BuiltIn, Decoration, Op};

use crate::lower::ir::{Globals, Id, Instruction, Ir, Substitution};

pub(super) fn run(module: &mut Ir) {
    let Ir {
        globals, functions, ..
    } = module;
    let mut variables = Substitution::new();
    for function in functions {
        for local in &function.locals {
            restore_alignment(globals, local.id);
        }
        let is_wrong =
            |it: &Instruction| is_mismatched(globals, it) || index_function(globals, it).is_some();
        if !function.instructions().any(is_wrong) {
            continue;
        }
        function.rewrite(globals, |builder, mut it| {
            if let Some(built_in) = index_function(builder.globals, &it) {
                let variable = variables
                    .entry(it.args[0])
                    .or_insert_with(|| builder.globals.built_in_variable(built_in));
                let (axes, long) = (builder.load(*variable), builder.globals.int_type(64));
                let index = builder.emit(Op::VectorExtractDynamic, long, &[axes, it.args[1]]);
                (it.op, it.args) = (Op::UConvert, vec![index]);
            } else if is_mismatched(builder.globals, &it) {
                it.args[0] = builder.emit(Op::UConvert, it.ty, &it.args[..1]);
            }
            builder.push(it);
        });
    }
}

/// The backend keeps a local variable's alignment in a signed byte. If nothing is left of it, the
/// size tells what its type can ask for.
fn restore_alignment(globals: &mut Globals, local: Id) {
    let size = globals.size_of(globals.pointee_of(local));
    for decoration in globals.decorations_mut(local) {
        if let [kind, alignment] = &mut decoration[..]
            && *kind == Decoration::Alignment as u32
        {
            *alignment = match *alignment as i32 {
                -128 => 128,
                0 => 1 << size.trailing_zeros().clamp(8, 12),
                _ => *alignment,
            };
        }
    }
}

/// Whether an operand lacks its conversion. The backend loses that when it turns a truncation and
/// an extension into a mask or shifts.
fn is_mismatched(globals: &Globals, instruction: &Instruction) -> bool {
    matches!(instruction.op, Op::BitwiseAnd | Op::ShiftLeftLogical)
        && globals.type_of(instruction.args[0]) != instruction.ty
}

/// The index that a call from the built-in headers asks for.
fn index_function(globals: &Globals, instruction: &Instruction) -> Option<BuiltIn> {
    let name = globals
        .name(instruction.callee()?)
        .split_once("__hipspv_BuiltIn")?
        .1;
    name.strip_suffix('i')?.parse().ok()
}
