//! C's `printf` on OpenCL's, which takes only literals in constant memory, for `%s` too, and has
//! no `ll`, `z` or `*`.

mod format;
mod literals;
mod printer;

use std::collections::HashMap;

use spirv::{Op, OpenclStd100Op as Cl};

use self::literals::{Literal, Sources};
use self::printer::{Argument, print};
use crate::lower::Error;
use crate::lower::error::Construct;
use crate::lower::ir::{Builder, Function, Globals, Id, Instruction, Ir};

pub(super) fn is_call(instruction: &Instruction) -> bool {
    instruction.library_call() == Some(Cl::printf)
}

/// What is known of a call at build time.
struct Call {
    /// Each format that it may be given.
    formats: Vec<(Literal, Vec<u8>)>,
    arguments: Vec<Argument>,
}

pub(super) fn run(module: &mut Ir) -> Result<(), Error> {
    let Ir {
        globals, functions, ..
    } = module;
    for function in functions
        .iter_mut()
        .filter(|it| it.instructions().any(is_call))
    {
        lower(function, globals)
            .map_err(|construct| construct.in_function(globals.name(function.id)))?;
    }
    Ok(())
}

fn lower(function: &mut Function, globals: &mut Globals) -> Result<(), Construct> {
    let calls = study(function, globals).ok_or(Construct::VariableFormat)?;
    let mut refusal = None;
    function.rewrite(globals, |builder, it| match calls.get(&it.id) {
        Some(call) => {
            refusal = refusal.take().or(dispatch(builder, it.args[2], call).err());
            // CUDA and chipStar return the number of arguments.
            let count = builder.globals.int(32, call.arguments.len() as u64);
            builder.assign(it.id, count);
        }
        None => builder.push(it),
    });
    refusal.map_or(Ok(()), Err)
}

fn study(function: &Function, globals: &Globals) -> Option<HashMap<Id, Call>> {
    let sources = Sources::of(function);
    let texts = |pointer| {
        let literals = sources.trace(globals, pointer)?;
        literals
            .into_iter()
            .map(|it| Some((it, it.text(globals)?)))
            .collect::<Option<Vec<_>>>()
    };
    let argument = |&value: &Id| {
        let only = texts(value).filter(|texts| texts.len() == 1);
        Argument {
            value,
            text: only.and_then(|mut texts| texts.pop()).map(|(_, text)| text),
        }
    };
    let calls = function.instructions().filter(|it| is_call(it));
    calls
        .map(|it| {
            let arguments = it.args[3..].iter().map(argument).collect();
            Some((
                it.id,
                Call {
                    formats: texts(it.args[2])?,
                    arguments,
                },
            ))
        })
        .collect()
}

/// Prints with whichever of the call's formats `pointer` turns out to be.
fn dispatch(builder: &mut Builder<'_>, pointer: Id, call: &Call) -> Result<(), Construct> {
    if let [(_, format)] = &call.formats[..] {
        return print(builder, format, &call.arguments);
    }
    let byte = builder.globals.int_type(8);
    let generic = builder
        .globals
        .pointer_type(spirv::StorageClass::Generic, byte);
    let given = builder.address(pointer);
    for (literal, format) in &call.formats {
        let candidate = builder.at_offset(literal.variable, literal.offset, byte);
        let candidate = builder.emit(Op::PtrCastToGeneric, generic, &[candidate]);
        let candidate = builder.address(candidate);
        let matches = builder.compare(Op::IEqual, given, candidate);
        builder.when(matches, |builder| print(builder, format, &call.arguments))?;
    }
    Ok(())
}
