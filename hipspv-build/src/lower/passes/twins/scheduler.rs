//! Writes the loops of a twin that choose which warp runs which region.
//!
//! Each thread has a *key*, which says at which cut it is and orders it among the others. A warp
//! keeps running the region of its lowest key, for the lanes that have it, until it yields or all
//! its lanes are at a block barrier or have finished. Then it is the next warp's turn. The barrier
//! opens when no warp can go on.

use std::collections::HashMap;
use std::mem;

use spirv::Op;

use super::cuts::{Cut, Cuts};
use super::frame::{Array, Frame, Pool};
use super::kept::Kept;
use super::origins::Origins;
use super::region::{Program, Region};
use super::{joins, order};
use crate::lower::ir::{Builder, Function, Globals, Id};
use crate::lower::passes::demote;

pub(super) const LANES: u64 = 32;
/// The most threads that HIP allows in a block.
pub(super) const MOST_THREADS: u64 = 1024;

/// In the key of a thread that has yielded. The rank of its cut is in the bits above.
const YIELDED: u64 = 1;
/// In the key of a thread that waits for a block barrier to open.
const AT_BARRIER: u64 = 1 << 30;
/// In the key of a thread that has returned.
pub(super) const FINISHED: u64 = 1 << 31;

/// The warp whose turn it is. All but `phase` have 64 bits.
pub(super) struct Warp {
    pub block_size: [Id; 3],
    /// The number of its first thread in the block.
    pub first: Id,
    /// How many lanes it has.
    pub lanes: Id,
    /// A number of lanes that divides both a warp and a row of the block.
    pub stretch: Id,
    /// How many of those it has.
    pub stretches: Id,
    /// Keys are stored XORed with this. Flipping it opens the barrier for every thread at once.
    pub phase: Id,
}

/// Turns `function`, which has been cut, into a twin. Returns the pool that it needs.
/// `block_size` is the built-in variable.
pub(super) fn run(
    globals: &mut Globals,
    function: &mut Function,
    mut cuts: Cuts,
    origins: &Origins,
    block_size: Id,
) -> Option<Pool> {
    joins::cut(globals, function, &mut cuts);
    let apart = origins.divergence(globals, function).apart;
    order::close_loops(globals, function, &mut cuts, &apart);
    let mut divergence = origins.divergence(globals, function);
    let starts = order::rank(function, &cuts, &mut divergence.apart);

    let own_variables = mem::take(&mut function.locals);
    demote::phis(globals, function);
    let kept = Kept::of(globals, function, &cuts, &divergence.varying, |it| {
        it.op == Op::Load && globals.built_in(it.args[0]).is_some()
    });

    let entry = globals.fresh_id();
    let mut builder = Builder::new(globals, entry);
    let mut frame = Frame::default();
    let word = builder.globals.int_type(32);
    let [keys, warp_keys, offers] = [MOST_THREADS, MOST_THREADS / LANES, LANES]
        .map(|length| frame.array(&mut builder, word, 4, length));
    let mut slot = |&ty: &Id| {
        let stored = if ty == builder.globals.bool_type() {
            word
        } else {
            ty
        };
        let alignment = builder.globals.alignment_of(stored);
        frame.array(&mut builder, stored, alignment, MOST_THREADS)
    };
    let slots = kept.slot_types.iter().map(&mut slot).collect();
    // Without cuts, each thread ends before the next starts.
    let copies = if cuts.is_empty() { 1 } else { MOST_THREADS };
    let own_variables = own_variables.iter().map(|variable| {
        let ty = builder.globals.pointee_of(variable.id);
        let alignment = builder.globals.alignment_at(variable.id);
        (
            variable.id,
            frame.array(&mut builder, ty, alignment, copies),
        )
    });
    let own_variables = own_variables.collect();
    let [width, ..] = builder.axes(block_size);
    let program = Program {
        own_variables,
        hidden_zero: builder.with_constant(Op::ShiftRightLogical, width, 32),
        copies,
        blocks: &function.blocks,
        edges: function.edges(),
        arrivals: (0..)
            .zip(&starts)
            .map(|(rank, &at)| (at, key(rank, cuts.of(&function.blocks[at]))))
            .collect(),
        cuts: &cuts,
        divergence: &divergence,
        kept: &kept,
        keys,
        offers,
        slots,
    };
    let scheduler = Scheduler {
        program: &program,
        starts: &starts,
        warp_keys,
    };

    let flag = frame.pool.map(|pool| pool.claim(&mut builder));
    let block_size = builder.axes(block_size);
    scheduler.write_block(&mut builder, block_size);
    if let Some(flag) = flag {
        Pool::release(&mut builder, flag);
    }
    builder.effect(Op::Return, &[]);
    let (locals, blocks) = builder.finish();
    function.locals.extend(locals);
    function.blocks = blocks;
    frame.pool
}

/// The key of a thread that has just come to a cut.
fn key(rank: u64, cut: Option<Cut>) -> u64 {
    rank << 1
        | match cut {
            Some(Cut::Yield | Cut::YieldToLanes) => YIELDED,
            Some(Cut::BlockBarrier) => AT_BARRIER,
            _ => 0,
        }
}

struct Scheduler<'a> {
    program: &'a Program<'a>,
    starts: &'a [usize],
    /// The lowest key in each warp.
    warp_keys: Array,
}

impl Scheduler<'_> {
    /// Writes the code that runs all the threads of a block to their ends.
    fn write_block(&self, builder: &mut Builder<'_>, block_size: [Id; 3]) {
        let [width, height, depth] = block_size;
        let area = builder.binary(Op::IMul, width, height);
        let threads = builder.binary(Op::IMul, area, depth);
        let rounded = builder.with_constant(Op::IAdd, threads, LANES - 1);
        let warps = builder.with_constant(Op::UDiv, rounded, LANES);
        let stretch = greatest_common_divisor(builder, width);

        let start = builder.globals.int(32, 0);
        builder.repeat(threads, |builder, thread| {
            self.program.keys.set(builder, thread, start)
        });
        builder.repeat(warps, |builder, warp| {
            self.warp_keys.set(builder, warp, start)
        });
        let [phases, lowest] = [(); 2].map(|()| builder.local_with(start));

        let [round, end] = [(); 2].map(|()| builder.globals.fresh_id());
        builder.fall_into(round);
        let (phase, finished) = (builder.load(phases), builder.globals.int(32, FINISHED));
        builder.store(lowest, finished);
        builder.repeat(warps, |builder, number| {
            let first = builder.with_constant(Op::IMul, number, LANES);
            let lanes = lanes_from(builder, first, threads);
            let warp = Warp {
                block_size,
                first,
                lanes,
                stretch,
                stretches: builder.binary(Op::UDiv, lanes, stretch),
                phase,
            };
            let stored = self.warp_keys.get(builder, number);
            let key = builder.binary(Op::BitwiseXor, stored, phase);
            let key = self.write_turn(builder, &warp, key);
            let stored = builder.binary(Op::BitwiseXor, key, phase);
            self.warp_keys.set(builder, number, stored);
            builder.lower_to(lowest, key);
        });
        let lowest = builder.load(lowest);
        let opening = builder.with_constant(Op::BitwiseAnd, lowest, AT_BARRIER);
        let phase = builder.binary(Op::BitwiseXor, phase, opening);
        builder.store(phases, phase);
        let goes_on = builder.compare(Op::ULessThan, lowest, finished);
        builder.effect(Op::BranchConditional, &[goes_on, round, end]);
        builder.start(end);
    }

    /// Writes the code that runs a warp for as long as it can. Returns its lowest key then.
    fn write_turn(&self, builder: &mut Builder<'_>, warp: &Warp, key: Id) -> Id {
        let [choose, ran, end] = [(); 3].map(|()| builder.globals.fresh_id());
        let lowest = builder.local_with(key);
        builder.fall_into(choose);
        let mut switch = vec![builder.load(lowest), end];
        let mut regions = Vec::new();
        for &start in self.starts {
            let (key, label) = (
                self.program.arrivals[&start] & !AT_BARRIER,
                builder.globals.fresh_id(),
            );
            switch.extend([key as u32, 0, label]);
            regions.push((start, key, label));
        }
        builder.effect(Op::Switch, &switch);
        let mut variables = HashMap::new();
        for (start, key, label) in regions {
            builder.start(label);
            Region::new(self.program, start, key, &mut variables).write(builder, warp, lowest);
            builder.effect(Op::Branch, &[ran]);
        }
        builder.start(ran);
        let key = builder.load(lowest);
        let stops = builder.with_constant(Op::BitwiseAnd, key, YIELDED | AT_BARRIER | FINISHED);
        let stops = builder.is_nonzero(stops);
        builder.effect(Op::BranchConditional, &[stops, end, choose]);
        builder.start(end);
        builder.load(lowest)
    }
}

/// The greatest number that divides both `width` and a warp's size: the lowest bit of either.
fn greatest_common_divisor(builder: &mut Builder<'_>, width: Id) -> Id {
    let both = builder.with_constant(Op::BitwiseOr, width, LANES);
    let negated = builder.emit(Op::SNegate, builder.globals.type_of(both), &[both]);
    builder.binary(Op::BitwiseAnd, both, negated)
}

/// How many lanes the warp has that starts at the thread `first`. To a driver that compiles for
/// one block size, it is a constant if the block has only whole warps.
fn lanes_from(builder: &mut Builder<'_>, first: Id, threads: Id) -> Id {
    let (rest, all) = (
        builder.binary(Op::ISub, threads, first),
        builder.constant_like(first, LANES),
    );
    let lanes = builder.lesser(rest, all);
    let spare = builder.with_constant(Op::UMod, threads, LANES);
    let is_ragged = builder.is_nonzero(spare);
    builder.select(is_ragged, lanes, all)
}
