//! Finds the kernels in which some threads of a block may return while others go on to a barrier.

use std::collections::{HashMap, HashSet};

use spirv::{BuiltIn, FunctionParameterAttribute as Attribute, Op};

use super::is_barrier;
use crate::lower::ir::{Block, Function, Globals, Graph, Id, Instruction};

/// Whether a branch that threads may take differently has a barrier down one side only.
/// The blocks must be sorted.
pub(super) fn leaves_before_barrier(globals: &Globals, kernel: &Function) -> bool {
    let has_barrier = |block: &Block| block.body.iter().any(|it| is_barrier(globals, it));
    if !kernel.blocks.iter().any(has_barrier) {
        return false;
    }
    let graph = Graph::new(kernel);
    let waits = graph.reaching((0..graph.exit).filter(|&at| has_barrier(&kernel.blocks[at])));
    let returns = graph.reaching([graph.exit]);
    let splits = |&at: &usize| {
        let sides = &graph.successors[at];
        sides.iter().any(|&side| waits[side])
            && sides.iter().any(|&side| returns[side] && !waits[side])
    };
    let suspects: Vec<usize> = (0..graph.exit).filter(splits).collect();
    if suspects.is_empty() {
        return false;
    }
    let varying = varying_values(globals, kernel, &graph);
    suspects
        .iter()
        .any(|&at| varying.contains(&kernel.blocks[at].terminator().args[0]))
}

/// The values that may differ between the threads of a block.
fn varying_values(globals: &Globals, kernel: &Function, graph: &Graph) -> HashSet<Id> {
    let joins = graph.joins();
    let positions: HashMap<Id, usize> = kernel.blocks.iter().map(|it| it.label).zip(0..).collect();
    let is_private = |&id: &Id| {
        globals.has_attribute(id, Attribute::ByVal)
            && !globals.has_attribute(id, Attribute::NoWrite)
    };
    let mut varying: HashSet<Id> = kernel
        .parameters
        .iter()
        .copied()
        .filter(is_private)
        .collect();
    varying.extend(kernel.locals.iter().map(|local| local.id));
    let mut diverged = vec![false; graph.exit];
    let mut known = usize::MAX;
    while std::mem::replace(&mut known, varying.len()) != varying.len() {
        for (at, block) in kernel.blocks.iter().enumerate() {
            for it in block.body.iter().filter(|it| it.id != 0) {
                if is_per_thread(globals, it) || it.operands().any(|id| varying.contains(&id)) {
                    varying.insert(it.id);
                }
            }
            let diverges =
                graph.successors[at].len() > 1 && varying.contains(&block.terminator().args[0]);
            if !diverges || std::mem::replace(&mut diverged[at], true) {
                continue;
            }
            // Threads may reach these blocks by different edges, or after different numbers of
            // turns if the branch leaves a loop.
            let region = graph.region(at, joins[at]);
            let leaves_loop = region.contains(&at) && joins[at] != Some(at);
            for &inside in &region {
                let phis = kernel.blocks[inside]
                    .body
                    .iter()
                    .take_while(|it| it.op == Op::Phi);
                let chooses = |phi: &&Instruction| {
                    let entries = phi
                        .args
                        .chunks(2)
                        .map(|it| (positions[&it[1]] >= inside, it[0]));
                    let mut first = [None; 2];
                    { entries }.any(|(back, value)| {
                        *first[usize::from(back)].get_or_insert(value) != value
                    })
                };
                varying.extend(
                    phis.filter(|phi| leaves_loop || chooses(phi))
                        .map(|phi| phi.id),
                );
            }
        }
    }
    varying
}

/// Whether an instruction may give threads different results from the same operands.
fn is_per_thread(globals: &Globals, instruction: &Instruction) -> bool {
    use BuiltIn::*;
    let is_thread_index = |id| {
        globals.built_in(id).is_some_and(|it| {
            !matches!(
                it,
                WorkgroupId | WorkgroupSize | EnqueuedWorkgroupSize | NumWorkgroups | GlobalSize
            )
        })
    };
    let op = instruction.op;
    (Op::AtomicLoad..=Op::AtomicXor).contains(&op)
        || op >= Op::GroupAsyncCopy
        || op == Op::FunctionCall
        || instruction.operands().any(is_thread_index)
}
