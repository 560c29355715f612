//! Puts a twin's code out of reach of the driver's own handling of work-items.
//!
//! A driver copies a kernel's local variables for every work-item, and a twin's are large. So the
//! entry point only has its first work-item call a function that is not to be inlined. PoCL inlines
//! it all the same if it names a variable of the module, so it is given those as arguments.

use std::collections::BTreeSet;
use std::mem;

use spirv::{Decoration, FunctionParameterAttribute as Attribute, Op, StorageClass};

use crate::lower::ir::{Builder, Function, Globals, Id, Instruction, Ir, Substitution};

/// Whether `id` is a variable that only the entry point may name.
pub(super) fn is_reserved(globals: &Globals, id: Id) -> bool {
    let class = globals.args_of(id, Op::Variable).map(|args| args[0]);
    class.is_some_and(|class| class != StorageClass::UniformConstant as u32)
}

/// Moves the code of each of these twins into a function of its own.
pub(in crate::lower::passes) fn separate(module: &mut Ir, twins: &BTreeSet<Id>) {
    let globals = &mut module.globals;
    let thread_index = globals.built_in_variable(spirv::BuiltIn::LocalInvocationId);
    let entries = (module.functions.iter_mut()).filter(|it| twins.contains(&it.id));
    let bodies: Vec<Function> = entries.map(|it| split(globals, it, thread_index)).collect();
    module.never_inlined.extend(bodies.iter().map(|it| it.id));
    module.functions.extend(bodies);
}

fn split(globals: &mut Globals, twin: &mut Function, thread_index: Id) -> Function {
    let mut body = Function {
        id: globals.fresh_id(),
        returns: twin.returns,
        parameters: Vec::new(),
        locals: mem::take(&mut twin.locals),
        blocks: mem::take(&mut twin.blocks),
    };
    let operands = body.instructions().flat_map(Instruction::operands);
    let mut inputs: BTreeSet<Id> = operands.filter(|&id| is_reserved(globals, id)).collect();
    inputs.extend(&twin.parameters);

    let entry = globals.fresh_id();
    let mut builder = Builder::new(globals, entry);
    let [x, y, z] = builder.axes(thread_index);
    let row = builder.binary(Op::BitwiseOr, y, z);
    let place = builder.binary(Op::BitwiseOr, x, row);
    let zero = builder.constant_like(place, 0);
    let is_first = builder.compare(Op::IEqual, place, zero);
    let arguments: Vec<Id> = builder.when(is_first, |builder| {
        let arguments: Vec<Id> = inputs.iter().map(|&input| pass(builder, input)).collect();
        let operands = [&[body.id], &arguments[..]].concat();
        builder.emit(Op::FunctionCall, body.returns, &operands);
        arguments
    });
    builder.effect(Op::Return, &[]);
    (twin.locals, twin.blocks) = builder.finish();

    let mut parameters = Vec::new();
    let received: Substitution = body.prepend(globals, |builder| {
        let mut receive = |(&input, argument): (&Id, Id)| {
            let parameter = parameter_for(builder.globals, argument);
            parameters.push(parameter);
            if argument == input {
                return (input, parameter);
            }
            let value = builder.load(parameter);
            let is_variable = builder.globals.is_pointer(input);
            (
                input,
                if is_variable {
                    builder.local_with(value)
                } else {
                    value
                },
            )
        };
        inputs.iter().zip(arguments).map(&mut receive).collect()
    });
    body.parameters = parameters;
    body.instructions_mut()
        .for_each(|it| it.substitute(&received));
    body
}

/// The argument for `input`. A built-in variable or a vector goes as the address of a copy, since
/// PoCL also inlines a function that takes a long vector.
fn pass(builder: &mut Builder<'_>, input: Id) -> Id {
    let ty = builder.globals.type_of(input);
    if builder.globals.is_variable_in(input, StorageClass::Input) {
        let value = builder.load(input);
        builder.local_with(value)
    } else if builder.globals.args_of(ty, Op::TypeVector).is_some() {
        builder.local_with(input)
    } else {
        input
    }
}

fn parameter_for(globals: &mut Globals, argument: Id) -> Id {
    let ty = globals.type_of(argument);
    let parameter = globals.value(ty);
    let is_shared = matches!(globals.pointer(ty), Some((StorageClass::Workgroup, _)));
    if is_shared || globals.has_attribute(argument, Attribute::NoAlias) {
        globals.decorate(
            parameter,
            Decoration::FuncParamAttr,
            &[Attribute::NoAlias as u32],
        );
    }
    parameter
}
