//! Replaces the types that devices lack: odd integers by their containers, which take the same
//! room in memory, and pointers to functions by pointers to bytes.

use spirv::{Op, StorageClass};

use super::integers::{container, odd_width};
use crate::lower::ir::{Globals, Id, Instruction, Ir, Substitution};

pub(super) fn run(module: &mut Ir) {
    let Ir {
        globals, functions, ..
    } = module;
    if !globals
        .definitions()
        .any(|it| odd_width(globals, it.id).is_some() || is_code(globals, it))
    {
        return;
    }
    let mut done = Substitution::new();
    for id in 1..globals.bound() {
        replace(globals, &mut done, id);
        let ty = replace(globals, &mut done, globals.type_of(id));
        globals.set_type(id, ty);
    }
    for function in functions {
        function.returns = replace(globals, &mut done, function.returns);
        let body = function.blocks.iter_mut().flat_map(|block| &mut block.body);
        for instruction in body.chain(&mut function.locals) {
            instruction.ty = replace(globals, &mut done, instruction.ty);
            instruction.substitute(&done);
        }
    }
}

fn is_code(globals: &Globals, ty: &Instruction) -> bool {
    ty.op == Op::TypePointer
        && (ty.args[0] == StorageClass::CodeSectionINTEL as u32
            || globals.args_of(ty.args[1], Op::TypeFunction).is_some())
}

/// What stands for the type or constant `id` from now on.
fn replace(globals: &mut Globals, done: &mut Substitution, id: Id) -> Id {
    if let Some(&replacement) = done.get(&id) {
        return replacement;
    }
    let Some(old) = globals.get(id).cloned() else {
        return id;
    };
    // Variables keep their IDs, which ends the cycles among their initialisers.
    done.insert(id, id);
    let mut new = old.clone();
    new.ty = replace(globals, done, old.ty);
    new.map_operands(|operand| replace(globals, done, operand));
    let usable_width = |ty| odd_width(globals, ty).filter(|&bits| bits < 64);
    let replacement = if let Some(bits) = usable_width(id) {
        globals.int_type(container(bits))
    } else if let (Some(bits), Some(value)) = (usable_width(old.ty), globals.int_value(id)) {
        globals.int(container(bits), value & ((1 << bits) - 1))
    } else if is_code(globals, &old) {
        let byte = globals.int_type(8);
        let class =
            StorageClass::from_u32(old.args[0]).filter(|&it| it != StorageClass::CodeSectionINTEL);
        globals.pointer_type(class.unwrap_or(StorageClass::Function), byte)
    } else if new == old {
        id
    } else if matches!(old.op, Op::TypeStruct | Op::Variable) {
        globals.define(new);
        id
    } else {
        globals.intern(new.op, new.ty, &new.args)
    };
    done.insert(id, replacement);
    replacement
}
