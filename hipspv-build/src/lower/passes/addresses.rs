//! Constants that hold addresses.
//!
//! Variables are about to move, and drivers handle such constants badly, so they all become
//! instructions at the start of the functions that use them.

use std::collections::HashMap;

use spirv::Op;

use crate::lower::ir::{Builder, Globals, Id, Instruction, Ir, Substitution};

/// Makes constants self-contained. LLVM's backend builds them from values inside whichever
/// function it was compiling.
pub(super) fn gather(module: &mut Ir) {
    let Ir {
        globals, functions, ..
    } = module;
    let is_dangling = |it: &&Instruction| {
        (it.op.is_constant() || it.op == Op::Variable)
            && it.operands().any(|id| globals.get(id).is_none())
    };
    let dangling: Vec<Instruction> = globals.definitions().filter(is_dangling).cloned().collect();
    if dangling.is_empty() {
        return;
    }
    let locals = functions
        .iter()
        .flat_map(|function| function.definitions())
        .collect();
    for mut constant in dangling {
        constant.map_operands(|id| as_constant(globals, &locals, id));
        globals.define(constant);
    }
}

fn as_constant(globals: &mut Globals, locals: &HashMap<Id, &Instruction>, id: Id) -> Id {
    let Some(&local) = locals.get(&id) else {
        return id;
    };
    let mut args = vec![local.op as u32];
    args.extend(
        local
            .operands()
            .map(|operand| as_constant(globals, locals, operand)),
    );
    globals.intern(Op::SpecConstantOp, local.ty, &args)
}

/// Replaces each use of such a constant by instructions.
pub(super) fn compute(module: &mut Ir) {
    let Ir {
        globals, functions, ..
    } = module;
    for function in functions {
        let mut done = Substitution::new();
        function.compute_on_entry(globals, is_computed, |builder, id| {
            build(builder, &mut done, id)
        });
    }
}

/// Whether the constant `id` is, or contains, an address or a calculation.
pub(super) fn is_computed(globals: &Globals, id: Id) -> bool {
    globals.get(id).is_some_and(|constant| match constant.op {
        Op::SpecConstantOp | Op::ConstantFunctionPointerINTEL => true,
        Op::ConstantComposite | Op::SpecConstantComposite => {
            constant.args.iter().any(|&part| is_address(globals, part))
        }
        _ => false,
    })
}

/// Whether `id` is a variable, or a constant that [`is_computed`].
pub(super) fn is_address(globals: &Globals, id: Id) -> bool {
    globals.args_of(id, Op::Variable).is_some() || is_computed(globals, id)
}

/// Writes the instructions for a constant, unless `done` has them.
pub(super) fn build(builder: &mut Builder<'_>, done: &mut Substitution, id: Id) -> Id {
    if let Some(&value) = done.get(&id) {
        return value;
    }
    let globals = &*builder.globals;
    let Some(mut constant) = globals
        .get(id)
        .filter(|_| is_computed(globals, id))
        .cloned()
    else {
        return id;
    };
    constant.map_operands(|operand| build(builder, done, operand));
    let Instruction { op, ty, args, .. } = constant;
    let value = match op {
        Op::SpecConstantOp => operation(builder, ty, &args),
        // Nothing calls through it, so any number that is the function's alone will do.
        Op::ConstantFunctionPointerINTEL => {
            let number = builder.globals.int(64, u64::from(args[0]) * 8);
            builder.emit(Op::ConvertUToPtr, ty, &[number])
        }
        _ => builder.emit(Op::CompositeConstruct, ty, &args),
    };
    done.insert(id, value);
    value
}

fn operation(builder: &mut Builder<'_>, ty: Id, args: &[u32]) -> Id {
    let byte = builder.globals.int_type(8);
    let to_byte = builder
        .globals
        .pointer(ty)
        .is_some_and(|(_, pointee)| pointee == byte);
    match (Op::from_u32(args[0]).unwrap_or(Op::Bitcast), &args[1..]) {
        // Clang counts these offsets in bytes. LLVM's backend puts a zero index in front and
        // leaves the base pointing to whatever the variable holds.
        (Op::PtrAccessChain | Op::InBoundsPtrAccessChain, &[base, offset] | &[base, _, offset])
            if to_byte =>
        {
            builder.element(base, byte, offset)
        }
        (Op::Bitcast, &[value]) if builder.globals.type_of(value) == ty => value,
        (op @ (Op::PtrCastToGeneric | Op::GenericCastToPtr), &[pointer]) => {
            let pointee = builder
                .globals
                .pointer(ty)
                .map_or(byte, |(_, pointee)| pointee);
            let pointer = builder.point_to(pointer, pointee);
            builder.emit(op, ty, &[pointer])
        }
        (op, operands) => builder.emit(op, ty, operands),
    }
}
