//! Copies functions into their callers.

use std::collections::HashMap;

use spirv::{FunctionParameterAttribute as Attribute, Op};

use crate::lower::ir::{Builder, Function, Globals, Id, Instruction, Ir, Substitution};

/// Inlines every call that leads to an instruction that `wanted` picks, so that the kernels hold
/// all of those themselves. The callees stay until the next pruning.
pub(super) fn run(module: &mut Ir, wanted: impl Fn(&Globals, &Instruction) -> bool) {
    let inlined = module.functions_reaching(|it| wanted(&module.globals, it));
    let mut positions = HashMap::new();
    for position in 0..module.functions.len() {
        let (callees, [function, ..]) = module.functions.split_at_mut(position) else {
            break;
        };
        if !inlined.contains(&function.id) {
            continue;
        }
        let find = |it: &Instruction| positions.get(&it.callee()?).map(|&at: &usize| &callees[at]);
        if function.instructions().any(|it| find(it).is_some()) {
            function.rewrite(&mut module.globals, |builder, it| match find(&it) {
                Some(callee) => expand(builder, &it, callee),
                None => builder.push(it),
            });
        }
        positions.insert(function.id, position);
    }
}

/// Inlines into `function` alone its calls to any of `callees`, and the calls that those make.
pub(super) fn calls_to(
    callees: &HashMap<Id, Function>,
    globals: &mut Globals,
    function: &mut Function,
) {
    let find = |it: &Instruction| callees.get(&it.callee()?);
    while function.instructions().any(|it| find(it).is_some()) {
        function.rewrite(globals, |builder, it| match find(&it) {
            Some(callee) => expand(builder, &it, callee),
            None => builder.push(it),
        });
    }
}

/// Writes the body of `callee` in place of `call`.
pub(super) fn expand(builder: &mut Builder<'_>, call: &Instruction, callee: &Function) {
    let mut renamed = Substitution::new();
    for (&parameter, &argument) in callee.parameters.iter().zip(&call.args[1..]) {
        renamed.insert(parameter, receive(builder, parameter, argument));
    }
    let results = callee
        .locals
        .iter()
        .chain(callee.instructions())
        .map(|it| it.id);
    for old in results
        .chain(callee.blocks.iter().map(|block| block.label))
        .filter(|&id| id != 0)
    {
        renamed.insert(old, builder.globals.value_like(old));
    }
    let copy = |original: &Instruction| {
        let mut copy = original.clone();
        copy.id = renamed.get(&copy.id).copied().unwrap_or(0);
        copy.substitute(&renamed);
        copy
    };

    let after = builder.globals.fresh_id();
    let mut returned = Vec::new();
    callee
        .locals
        .iter()
        .for_each(|local| builder.push(copy(local)));
    builder.effect(Op::Branch, &[renamed[&callee.blocks[0].label]]);
    for block in &callee.blocks {
        builder.start(renamed[&block.label]);
        for instruction in block.body.iter().map(copy) {
            if matches!(instruction.op, Op::Return | Op::ReturnValue) {
                returned.extend(
                    instruction
                        .args
                        .iter()
                        .flat_map(|&value| [value, builder.label()]),
                );
                builder.effect(Op::Branch, &[after]);
            } else {
                builder.push(instruction);
            }
        }
    }
    builder.start(after);
    if !returned.is_empty() {
        builder.push(Instruction::new(Op::Phi, call.ty, call.id, &returned));
    }
}

/// What the callee sees for `parameter`: its own copy, if it may change a struct passed by value.
fn receive(builder: &mut Builder<'_>, parameter: Id, argument: Id) -> Id {
    let globals = &*builder.globals;
    if !globals.has_attribute(parameter, Attribute::ByVal)
        || globals.has_attribute(parameter, Attribute::NoWrite)
    {
        return argument;
    }
    builder.local_copy(
        globals.pointee_of(parameter),
        globals.alignment_at(parameter),
        argument,
    )
}
