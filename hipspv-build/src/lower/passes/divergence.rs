//! Finds where the threads of a block may differ: in their values, and in the ways they go.

use std::collections::{HashMap, HashSet};

use spirv::{BuiltIn, FunctionParameterAttribute as Attribute, Op};

use crate::lower::ir::{Function, Globals, Graph, Id, Instruction};

/// What may differ between the threads that run a kernel.
pub(super) struct Divergence {
    /// The values that may differ from thread to thread.
    pub varying: HashSet<Id>,
    /// The labels of the blocks that only some of the threads may come to.
    pub apart: HashSet<Id>,
}

impl Divergence {
    /// Takes it that threads which load from one address get one value, as they do without a race.
    pub(super) fn of(globals: &Globals, kernel: &Function) -> Self {
        Self::with_sources(globals, kernel, |_| false)
    }

    /// Also counts the result of each instruction that `is_source` picks as varying.
    /// The blocks must be sorted.
    pub(super) fn with_sources(
        globals: &Globals,
        kernel: &Function,
        is_source: impl Fn(&Instruction) -> bool,
    ) -> Self {
        let graph = Graph::new(kernel);
        let joins = graph.joins();
        let positions: HashMap<Id, usize> =
            kernel.blocks.iter().map(|it| it.label).zip(0..).collect();
        let is_private = |&id: &Id| {
            globals.has_attribute(id, Attribute::ByVal)
                && !globals.has_attribute(id, Attribute::NoWrite)
        };
        let sources = kernel
            .instructions()
            .filter(|it| it.id != 0 && (is_per_thread(globals, it) || is_source(it)));
        let mut varying: HashSet<Id> = (kernel.locals.iter().chain(sources).map(|it| it.id))
            .chain(kernel.parameters.iter().copied().filter(is_private))
            .collect();
        let mut apart = HashSet::new();
        let mut diverged = vec![false; graph.exit];
        let mut known = usize::MAX;
        while std::mem::replace(&mut known, varying.len()) != varying.len() {
            for (at, block) in kernel.blocks.iter().enumerate() {
                for it in block.body.iter().filter(|it| it.id != 0) {
                    if !varying.contains(&it.id) && it.operands().any(|id| varying.contains(&id)) {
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
                    let block = &kernel.blocks[inside];
                    let is_backward = |from: Id| positions[&from] >= inside;
                    let phis = block.body.iter().take_while(|it| it.op == Op::Phi);
                    let phis = phis.filter(|phi| leaves_loop || chooses(phi, is_backward));
                    varying.extend(phis.map(|phi| phi.id));
                    apart.extend((joins[at] != Some(inside)).then_some(block.label));
                }
            }
        }
        Self { varying, apart }
    }
}

/// Whether `phi` has different values for two edges that both go forward, or both backward.
fn chooses(phi: &Instruction, is_backward: impl Fn(Id) -> bool) -> bool {
    let mut first = [None; 2];
    let mut entries = phi.args.as_chunks().0.iter();
    entries
        .any(|&[value, from]| *first[usize::from(is_backward(from))].get_or_insert(value) != value)
}

/// Whether an instruction may give threads different results from the same operands.
fn is_per_thread(globals: &Globals, instruction: &Instruction) -> bool {
    use BuiltIn::*;
    let is_thread_index = |id| {
        globals.built_in(id).is_some_and(|it| {
            !matches!(
                it,
                WorkgroupId | WorkgroupSize | NumWorkgroups | GlobalOffset
            )
        })
    };
    let op = instruction.op;
    instruction.is_atomic()
        || op >= Op::GroupAsyncCopy
        || op == Op::FunctionCall
        || instruction.operands().any(is_thread_index)
}
