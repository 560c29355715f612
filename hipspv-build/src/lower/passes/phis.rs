//! Leaves at most one edge between a block and each successor that has phis.
//!
//! LLVM wants a phi entry for each edge and SPIR-V one for each predecessor. Producers and drivers
//! differ on which they follow, and with single edges the two rules agree.

use std::collections::{BTreeSet, HashMap, HashSet};

use spirv::Op;

use crate::lower::ir::{Block, Function, Globals, Id, Instruction, Ir};

pub(super) fn run(module: &mut Ir) {
    for function in &mut module.functions {
        split_repeated_edges(function, &mut module.globals);
    }
}

fn split_repeated_edges(function: &mut Function, globals: &mut Globals) {
    let with_phis = function
        .blocks
        .iter()
        .filter(|block| block.body[0].op == Op::Phi);
    let with_phis: HashSet<Id> = with_phis.map(|block| block.label).collect();
    let mut relays = HashMap::new();
    let mut added = Vec::new();
    for block in &mut function.blocks {
        let mut seen = HashSet::new();
        let targets = block
            .successors()
            .filter(|it| with_phis.contains(it) && !seen.insert(*it));
        for target in targets.collect::<BTreeSet<Id>>() {
            let relay = globals.fresh_id();
            relays.insert((block.label, target), relay);
            let terminator = block.body.last_mut().expect("the block has successors");
            terminator.map_operands(|id| if id == target { relay } else { id });
            added.push(Block {
                label: relay,
                body: vec![Instruction::new(Op::Branch, 0, 0, &[target])],
            });
        }
    }
    if added.is_empty() {
        return;
    }
    for block in &mut function.blocks {
        let label = block.label;
        for phi in block.phis_mut() {
            let mut seen = HashSet::new();
            let entries = phi.args.chunks(2).filter(|entry| seen.insert(entry[1]));
            let relayed = |from: Id| relays.get(&(from, label)).copied().unwrap_or(from);
            phi.args = entries
                .flat_map(|entry| [entry[0], relayed(entry[1])])
                .collect();
        }
    }
    function.blocks.extend(added);
    function.sort_blocks();
}
