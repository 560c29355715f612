//! Moves values into local variables, so that control flow can be rearranged freely.
//! Drivers turn the variables back into registers.

use std::collections::{HashMap, HashSet};

use spirv::Op;

use crate::lower::ir::{Builder, Function, Globals, Id, Instruction};

/// Replaces each phi by a variable that the block's predecessors store to.
pub(super) fn phis(globals: &mut Globals, function: &mut Function) {
    let mut stores: HashMap<Id, Vec<Instruction>> = HashMap::new();
    function.rewrite(globals, |builder, instruction| {
        if instruction.op != Op::Phi {
            return builder.push(instruction);
        }
        let variable = builder.local(instruction.ty);
        for &[value, predecessor] in instruction.args.as_chunks().0 {
            let store = Instruction::new(Op::Store, 0, 0, &[variable, value]);
            stores.entry(predecessor).or_default().push(store);
        }
        builder.push(Instruction::new(
            Op::Load,
            instruction.ty,
            instruction.id,
            &[variable],
        ));
    });
    for block in &mut function.blocks {
        let end = block.body.len() - 1;
        block
            .body
            .splice(end..end, stores.remove(&block.label).unwrap_or_default());
    }
}

/// Passes each value that another block uses through a variable. There must be no phis.
pub(super) fn values_between_blocks(globals: &mut Globals, function: &mut Function) {
    // The first block comes before all others however they are arranged.
    let homes: HashMap<Id, Id> = (function.blocks[1..].iter())
        .flat_map(|block| block.body.iter().map(|it| (it.id, block.label)))
        .collect();
    let is_foreign = |value: Id, label: Id| homes.get(&value).is_some_and(|&home| home != label);
    let shared: HashSet<Id> = (function.blocks.iter())
        .flat_map(|block| {
            let operands = block.body.iter().flat_map(Instruction::operands);
            operands.filter(|&value| is_foreign(value, block.label))
        })
        .collect();

    let mut variables = HashMap::new();
    function.rewrite(globals, |builder, mut instruction| {
        let mut variable_of = |builder: &mut Builder<'_>, value: Id| {
            let ty = builder.globals.type_of(value);
            *variables.entry(value).or_insert_with(|| builder.local(ty))
        };
        instruction.map_operands(|value| {
            if !is_foreign(value, builder.label()) {
                return value;
            }
            let variable = variable_of(builder, value);
            builder.load(variable)
        });
        let result = instruction.id;
        builder.push(instruction);
        if shared.contains(&result) {
            let variable = variable_of(builder, result);
            builder.store(variable, result);
        }
    });
}
