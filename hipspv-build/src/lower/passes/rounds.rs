//! Lets threads return while others still have barriers ahead, as they may on a GPU.
//!
//! OpenCL wants every thread of a block at the same barrier; otherwise PoCL makes them all follow
//! the last one. So such a kernel runs in rounds, with one barrier between them. A thread notes
//! where it will resume and goes to that barrier. One that has returned keeps coming back to it,
//! until a round in which no thread had more to do.

use spirv::{MemorySemantics, Op, Scope, StorageClass};

use super::{demote, divergence, is_barrier};
use crate::lower::ir::{Builder, Function, Globals, Id, Instruction, Module};

pub(super) fn run(module: &mut Module) {
    for kernel in &mut module.functions {
        if divergence::leaves_before_barrier(&module.globals, kernel) {
            schedule(kernel, &mut module.globals);
        }
    }
}

fn schedule(kernel: &mut Function, globals: &mut Globals) {
    // End a block at each barrier, so that what lives across one is kept in memory.
    kernel.rewrite(globals, |builder, it| {
        let ends_block = is_barrier(builder.globals, &it);
        builder.push(it);
        if ends_block {
            let rest = builder.globals.fresh_id();
            builder.fall_into(rest);
        }
    });
    demote::phis(globals, kernel);
    demote::values_between_blocks(globals, kernel);

    let [entry, busy, meet, dispatch, done] = [(); 5].map(|()| globals.fresh_id());
    let word = globals.int_type(32);
    let [zero, one] = [0, 1].map(|value| globals.int(32, value));
    let (resume, round) = kernel.prepend(globals, |builder| {
        (builder.local(word), builder.local(word))
    });
    let mut cases = Vec::new();
    for block in &mut kernel.blocks {
        let (length, point, next) = match &block.body[..] {
            [.., barrier, branch] if is_barrier(globals, barrier) => {
                let point = cases.len() as u32 / 3 + 1;
                cases.extend([point, 0, branch.args[0]]);
                (2, globals.int(32, u64::from(point)), busy)
            }
            [.., last] if last.op == Op::Return => (1, zero, meet),
            _ => continue,
        };
        block.body.truncate(block.body.len() - length);
        block
            .body
            .push(Instruction::new(Op::Store, 0, 0, &[resume, point]));
        block.body.push(Instruction::new(Op::Branch, 0, 0, &[next]));
    }

    // The last even and the last odd round in which a thread had more to do. With two, nobody
    // writes the one that a slower thread has yet to read.
    let pair = globals.array_type(word, 2);
    let last_busy = globals.variable(StorageClass::Workgroup, pair, None);
    let slot = |builder: &mut Builder<'_>, round: Id| {
        let parity = builder.binary(Op::BitwiseAnd, round, one);
        builder.element(last_busy, word, parity)
    };
    let mut builder = Builder::new(globals, entry);
    for parity in [zero, one] {
        let slot = slot(&mut builder, parity);
        builder.store(slot, zero);
    }
    builder.store(round, one);
    barrier(&mut builder);
    builder.effect(Op::Branch, &[kernel.blocks[0].label]);

    builder.start(busy);
    let current = builder.load(round);
    let own = slot(&mut builder, current);
    builder.store(own, current);
    builder.fall_into(meet);
    barrier(&mut builder);
    let current = builder.load(round);
    let next = builder.binary(Op::IAdd, current, one);
    builder.store(round, next);
    let own = slot(&mut builder, current);
    let latest = builder.load(own);
    let goes_on = builder.compare(Op::IEqual, latest, current);
    builder.effect(Op::BranchConditional, &[goes_on, dispatch, done]);
    builder.start(dispatch);
    let point = builder.load(resume);
    builder.effect(Op::Switch, &[&[point, meet], &cases[..]].concat());
    builder.start(done);
    builder.effect(Op::Return, &[]);
    kernel.blocks.splice(..0, builder.finish().1);
    kernel.sort_blocks();
}

/// Writes a barrier for the whole block.
pub(super) fn barrier(builder: &mut Builder<'_>) {
    let semantics = MemorySemantics::SEQUENTIALLY_CONSISTENT
        | MemorySemantics::WORKGROUP_MEMORY
        | MemorySemantics::CROSS_WORKGROUP_MEMORY;
    let scope = builder.globals.int(32, Scope::Workgroup as u64);
    let semantics = builder.globals.int(32, u64::from(semantics.bits()));
    builder.effect(Op::ControlBarrier, &[scope, scope, semantics]);
}
