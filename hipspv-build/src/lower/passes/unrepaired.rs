//! Stops at what the backend lets through although drivers need not take it. The build then goes
//! by way of [`crate::lower::repair`], which leaves none of it.

use spirv::Op;

use crate::lower::Error;
use crate::lower::ir::{Globals, Id, Instruction, Ir};

pub(super) fn check(module: &Ir) -> Result<(), Error> {
    let globals = &module.globals;
    let mut parameters = module.functions.iter().flat_map(|it| &it.parameters);
    if globals.definitions().any(|it| is_odd_global(globals, it))
        || parameters.any(|&it| is_vector(globals, globals.type_of(it)))
        || module.instructions().any(|it| is_odd(globals, it))
    {
        return Err(Error::Malformed("it needs what devices lack"));
    }
    Ok(())
}

fn is_vector(globals: &Globals, ty: Id) -> bool {
    globals.args_of(ty, Op::TypeVector).is_some()
}

/// The backend gives vectors other lengths without a trace, so none of the source's is trusted.
/// That leaves those of indices and ballots.
fn is_odd_global(globals: &Globals, definition: &Instruction) -> bool {
    match (definition.op, &definition.args[..]) {
        (Op::TypeFloat, &[bits, ..]) => bits == 16,
        (Op::TypeVector, &[element, lanes]) => !matches!(
            (globals.int_bits(element), lanes),
            (Some(64), 3) | (Some(32), 4)
        ),
        _ => false,
    }
}

fn is_odd(globals: &Globals, instruction: &Instruction) -> bool {
    let is_word = |ty| matches!(globals.int_bits(ty), Some(32 | 64));
    match (instruction.op, &instruction.args[..]) {
        (Op::GroupNonUniformBallot, _) => false,
        (Op::Load, &[pointer, ..]) if globals.built_in(pointer).is_some() => false,
        (Op::Store, &[_, value, ..]) => is_vector(globals, globals.type_of(value)),
        (Op::AtomicStore, &[.., value]) => !is_word(globals.type_of(value)),
        (op, _) if (Op::AtomicLoad..=Op::AtomicXor).contains(&op) => !is_word(instruction.ty),
        _ => is_vector(globals, instruction.ty),
    }
}
