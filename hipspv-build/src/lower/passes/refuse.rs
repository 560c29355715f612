//! Stops at what devices cannot do.

use spirv::{Op, StorageClass};

use super::exits;
use crate::lower::Error;
use crate::lower::error::Construct;
use crate::lower::ir::{Globals, Id, Instruction, Ir, string_from};

pub(super) fn run(module: &mut Ir) -> Result<(), Error> {
    let Ir {
        globals, functions, ..
    } = module;
    for function in functions.iter_mut() {
        if let Some(construct) = function
            .instructions()
            .find_map(|it| unsupported(globals, it))
        {
            return Err(construct.in_function(globals.name(function.id)));
        }
        if function.instructions().any(|it| it.op == Op::AsmCallINTEL) {
            // What is left is empty, and only there to hold back the optimiser.
            function.rewrite(globals, |builder, it| match (it.op, &it.args[..]) {
                (Op::AsmCallINTEL, &[_, value, ..]) if builder.globals.type_of(value) == it.ty => {
                    builder.assign(it.id, value);
                }
                (Op::AsmCallINTEL, _) => {}
                // The backend follows the result with a conversion to the type that it has.
                (Op::UConvert, &[value]) if builder.globals.type_of(value) == it.ty => {
                    builder.assign(it.id, value);
                }
                _ => builder.push(it),
            });
        }
    }
    // A variable's initialiser may be all that refers to a symbol.
    let used = functions
        .iter()
        .flat_map(|it| it.instructions())
        .flat_map(Instruction::operands);
    for holder in globals.closure(used.chain(globals.exported.iter().copied())) {
        if holder.op == Op::Variable && is_undefined(globals, holder.id) {
            let symbol = globals.name(holder.id);
            return Err(Construct::Undefined(symbol.to_owned()).in_function("an initialiser"));
        }
    }
    Ok(())
}

fn unsupported(globals: &Globals, instruction: &Instruction) -> Option<Construct> {
    match instruction.op {
        Op::FunctionPointerCallINTEL => Some(Construct::IndirectCall),
        Op::VariableLengthArrayINTEL => Some(Construct::DynamicAlloca),
        Op::AsmCallINTEL => {
            let text = string_from(&globals.args_of(instruction.args[0], Op::AsmINTEL)?[2..]);
            let passes_through = globals.args_of(instruction.ty, Op::TypeVoid).is_some()
                || instruction
                    .args
                    .get(1)
                    .is_some_and(|&it| globals.type_of(it) == instruction.ty);
            (!text.trim().is_empty() || !passes_through).then_some(Construct::InlineAssembly)
        }
        _ if exits::is_exit(globals, instruction) => None,
        _ => {
            let symbol = instruction
                .operands()
                .find(|&id| is_undefined(globals, id))?;
            Some(Construct::undefined(globals.name(symbol)))
        }
    }
}

fn is_undefined(globals: &Globals, id: Id) -> bool {
    globals.is_imported(id) && !globals.is_variable_in(id, StorageClass::Workgroup)
}
