//! Lets threads return while others still have barriers ahead, on a GPU that OpenCL drives.
//!
//! OpenCL wants every thread of a block at the same barrier. A CPU runs the kernel's twin, which
//! has none, but a twin would leave most of a GPU idle. So there such a kernel runs in rounds, with one barrier between them. A thread notes
//! where it will resume and goes to that barrier. One that has returned keeps coming back to it,
//! until a round in which no thread had more to do.

use std::collections::{BTreeMap, BTreeSet};

use spirv::{MemorySemantics, Op, Scope, StorageClass};

use super::divergence::Divergence;
use super::{demote, is_barrier};
use crate::lower::ir::{Block, Builder, Function, Globals, Graph, Id, Ir, Substitution};

pub(super) fn run(module: &mut Ir) {
    for kernel in &mut module.functions {
        if leaves_before_barrier(&module.globals, kernel) {
            schedule(kernel, &mut module.globals);
        }
    }
}

/// Whether a branch that threads may take differently has a barrier down one side only.
/// The blocks must be sorted.
fn leaves_before_barrier(globals: &Globals, kernel: &Function) -> bool {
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
    let varying = Divergence::of(globals, kernel).varying;
    suspects
        .iter()
        .any(|&at| varying.contains(&kernel.blocks[at].terminator().args[0]))
}

/// Where a thread goes when it leaves the kernel's own code.
struct Frame {
    /// The local variable that numbers the place to resume at. Zero means that there is none.
    resume: Id,
    /// The cases of the switch on that number.
    cases: Vec<u32>,
    /// The block that says that a thread has more to do, on the way to `meet`.
    busy: Id,
    /// The block with the barrier.
    meet: Id,
    /// The block with the switch.
    dispatch: Id,
}

impl Frame {
    /// Ends the current block by going to `via`, to come back at `place` if there is one.
    fn leave(&mut self, builder: &mut Builder<'_>, via: Id, place: Option<Id>) {
        let number = place.map_or(0, |place| {
            let number = self.cases.len() as u32 / 3 + 1;
            self.cases.extend([number, 0, place]);
            number
        });
        let number = builder.globals.int(32, u64::from(number));
        builder.store(self.resume, number);
        builder.effect(Op::Branch, &[via]);
    }
}

fn schedule(kernel: &mut Function, globals: &mut Globals) {
    demote::phis(globals, kernel);
    let [entry, busy, meet, dispatch] = [(); 4].map(|()| globals.fresh_id());
    let word = globals.int_type(32);
    let resume = kernel.prepend(globals, |builder| builder.local(word));
    let mut frame = Frame {
        resume,
        cases: Vec::new(),
        busy,
        meet,
        dispatch,
    };

    // Resuming in the middle of a loop would give it a second entry, which compilers handle
    // badly. So such a loop starts each turn from the switch too.
    for (latch, head) in back_edges_around_barriers(globals, kernel) {
        let (head, relay) = (kernel.blocks[head].label, globals.fresh_id());
        let terminator = kernel.blocks[latch]
            .body
            .last_mut()
            .expect("a latch branches");
        terminator.substitute(&Substitution::from([(head, relay)]));
        let mut builder = Builder::new(globals, relay);
        frame.leave(&mut builder, dispatch, Some(head));
        kernel.blocks.extend(builder.finish().1);
    }
    kernel.rewrite(globals, |builder, it| {
        if is_barrier(builder.globals, &it) {
            let rest = builder.globals.fresh_id();
            frame.leave(builder, busy, Some(rest));
            builder.start(rest);
        } else if it.op == Op::Return {
            frame.leave(builder, meet, None);
        } else {
            builder.push(it);
        }
    });
    let mut builder = Builder::new(globals, entry);
    write_rounds(&mut builder, &mut frame, kernel.blocks[0].label);
    let (locals, blocks) = builder.finish();
    kernel.locals.extend(locals);
    kernel.blocks.splice(..0, blocks);
    kernel.sort_blocks();
    demote::values_between_blocks(globals, kernel);
}

/// The edges, by position, that close a loop with a barrier in it. The blocks must be sorted.
fn back_edges_around_barriers(globals: &Globals, kernel: &Function) -> BTreeSet<(usize, usize)> {
    let graph = Graph::new(kernel);
    let mut latches: BTreeMap<usize, Vec<usize>> = BTreeMap::new();
    for (from, targets) in graph.successors.iter().enumerate() {
        targets
            .iter()
            .filter(|&&to| to <= from)
            .for_each(|&to| latches.entry(to).or_default().push(from));
    }
    latches.retain(|&head, latches| {
        let (mut members, mut pending) = (BTreeSet::from([head]), latches.clone());
        while let Some(block) = pending.pop() {
            if members.insert(block) {
                pending.extend(&graph.predecessors[block]);
            }
        }
        members
            .iter()
            .flat_map(|&at| &kernel.blocks[at].body)
            .any(|it| is_barrier(globals, it))
    });
    latches
        .into_iter()
        .flat_map(|(head, from)| from.into_iter().map(move |it| (it, head)))
        .collect()
}

/// Writes the kernel's new entry, and the loop of rounds. The first round begins at `start`.
fn write_rounds(builder: &mut Builder<'_>, frame: &mut Frame, start: Id) {
    let word = builder.globals.int_type(32);
    let [zero, one] = [0, 1].map(|value| builder.globals.int(32, value));
    let round = builder.local(word);
    // The last even and the last odd round in which a thread had more to do. With two, nobody
    // writes the one that a slower thread has yet to read.
    let pair = builder.globals.array_type(word, 2);
    let last_busy = builder
        .globals
        .variable(StorageClass::Workgroup, pair, None);
    let slot = |builder: &mut Builder<'_>, round: Id| {
        let parity = builder.binary(Op::BitwiseAnd, round, one);
        builder.element(last_busy, word, parity)
    };
    for number in [zero, one] {
        let own = slot(builder, number);
        builder.store(own, number);
    }
    builder.store(round, one);
    frame.leave(builder, frame.meet, Some(start));

    builder.start(frame.busy);
    let current = builder.load(round);
    let own = slot(builder, current);
    builder.store(own, current);
    builder.fall_into(frame.meet);
    barrier(builder);
    let current = builder.load(round);
    let next = builder.binary(Op::IAdd, current, one);
    builder.store(round, next);
    let own = slot(builder, current);
    let latest = builder.load(own);
    let goes_on = builder.compare(Op::IEqual, latest, current);
    let done = builder.globals.fresh_id();
    builder.effect(Op::BranchConditional, &[goes_on, frame.dispatch, done]);
    builder.start(done);
    builder.effect(Op::Return, &[]);
    builder.start(frame.dispatch);
    let place = builder.load(frame.resume);
    builder.effect(
        Op::Switch,
        &[&[place, frame.meet], &frame.cases[..]].concat(),
    );
}

/// Writes a barrier for the whole block.
fn barrier(builder: &mut Builder<'_>) {
    let semantics = MemorySemantics::SEQUENTIALLY_CONSISTENT
        | MemorySemantics::WORKGROUP_MEMORY
        | MemorySemantics::CROSS_WORKGROUP_MEMORY;
    let scope = builder.globals.int(32, Scope::Workgroup as u64);
    let semantics = builder.globals.int(32, u64::from(semantics.bits()));
    builder.effect(Op::ControlBarrier, &[scope, scope, semantics]);
}
