//! The code that settles, between two block barriers, which threads go on and what they receive.

use spirv::{BuiltIn, Decoration, LinkageType, Op, StorageClass};

use crate::lower::ir::{Builder, Globals, Id, string_words};
use crate::lower::passes::rounds::barrier;

const LANES: u64 = 32;
/// The most threads that HIP allows in a block.
const MOST_THREADS: u64 = 1024;
/// Added to the state of a thread that waits at a block barrier.
pub(super) const AT_BARRIER: u64 = 1 << 30;
/// The state of a thread that has returned.
pub(super) const FINISHED: u64 = u32::MAX as u64;

/// The variables that carry a thread's side of a meeting.
pub(super) struct Own {
    /// Where it waits.
    pub state: Id,
    /// The state that it resumes from, or `FINISHED` if it may not go on yet.
    pub next: Id,
    /// What it offers: the value to shuffle, or its vote.
    pub offer: Id,
    /// The lane whose offer it wants.
    pub source: Id,
    /// That lane's offer.
    pub received: Id,
    /// Its warp's votes.
    pub votes: Id,
}

/// Where a thread is in its block, as 64-bit numbers.
pub(super) struct Place {
    thread: Id,
    threads: Id,
    warp: Id,
    /// The first thread of its warp.
    leader: Id,
}

impl Place {
    pub(super) fn read(builder: &mut Builder<'_>) -> Self {
        let [x, y, z] = built_in(builder, BuiltIn::LocalInvocationId);
        let [width, height, depth] = built_in(builder, BuiltIn::WorkgroupSize);
        let mut thread = z;
        let mut threads = depth;
        for (index, size) in [(y, height), (x, width)] {
            let before = builder.binary(Op::IMul, thread, size);
            thread = builder.binary(Op::IAdd, before, index);
            threads = builder.binary(Op::IMul, threads, size);
        }
        let warp = builder.with_constant(Op::UDiv, thread, LANES);
        Self {
            thread,
            threads,
            warp,
            leader: builder.with_constant(Op::IMul, warp, LANES),
        }
    }
}

/// The three components of a built-in variable, which is declared if the module lacks it.
fn built_in(builder: &mut Builder<'_>, which: BuiltIn) -> [Id; 3] {
    let globals = &mut *builder.globals;
    let long = globals.int_type(64);
    let declared = globals
        .definitions()
        .map(|it| it.id)
        .find(|&id| globals.built_in(id) == Some(which));
    let variable = declared.unwrap_or_else(|| {
        let vector = globals.intern(Op::TypeVector, 0, &[long, 3]);
        let variable = globals.variable(StorageClass::Input, vector, None);
        let mut linkage = string_words(&format!("__spirv_BuiltIn{which:?}"));
        linkage.push(LinkageType::Import as u32);
        globals.decorate(variable, Decoration::BuiltIn, &[which as u32]);
        globals.decorate(variable, Decoration::LinkageAttributes, &linkage);
        variable
    });
    let vector = builder.load(variable);
    [0, 1, 2].map(|axis| builder.emit(Op::CompositeExtract, long, &[vector, axis]))
}

/// An array of words in shared memory.
struct Shared(Id);

impl Shared {
    fn new(globals: &mut Globals, length: u64) -> Self {
        let word = globals.int_type(32);
        let ty = globals.array_type(word, length);
        Self(globals.variable(StorageClass::Workgroup, ty, None))
    }

    fn at(&self, builder: &mut Builder<'_>, index: Id) -> Id {
        let word = builder.globals.int_type(32);
        builder.element(self.0, word, index)
    }

    fn get(&self, builder: &mut Builder<'_>, index: Id) -> Id {
        let element = self.at(builder, index);
        builder.load(element)
    }

    fn set(&self, builder: &mut Builder<'_>, index: Id, value: Id) {
        let element = self.at(builder, index);
        builder.store(element, value);
    }
}

/// Writes one round, which branches to `resume` unless every thread has finished.
pub(super) fn write(builder: &mut Builder<'_>, own: &Own, place: &Place, resume: Id) {
    let [states, offers] = [(); 2].map(|()| Shared::new(builder.globals, MOST_THREADS));
    let [warp_states, warp_votes] =
        [(); 2].map(|()| Shared::new(builder.globals, MOST_THREADS / LANES));
    let block_state = Shared::new(builder.globals, 1);
    let first = builder.globals.int(64, 0);

    let (state, offer) = (builder.load(own.state), builder.load(own.offer));
    states.set(builder, place.thread, state);
    offers.set(builder, place.thread, offer);
    barrier(builder);

    let source = builder.load(own.source);
    let source = builder.resize(source, 64);
    let source = builder.with_constant(Op::BitwiseAnd, source, LANES - 1);
    let source = builder.binary(Op::IAdd, place.leader, source);
    let received = offers.get(builder, source);
    builder.store(own.received, received);
    let leads_warp = builder.compare(Op::IEqual, place.thread, place.leader);
    builder.when(leads_warp, |builder| {
        let rest = builder.binary(Op::ISub, place.threads, place.leader);
        let full = builder.globals.int(64, LANES);
        let lanes = lesser(builder, rest, full);
        let lowest = lowest_state(builder, &states, place.leader, lanes);
        let votes = fold(builder, 0, lanes, |builder, votes, lane| {
            let thread = builder.binary(Op::IAdd, place.leader, lane);
            let (state, vote) = (states.get(builder, thread), offers.get(builder, thread));
            let lane = builder.resize(lane, 32);
            let bit = builder.binary(Op::ShiftLeftLogical, vote, lane);
            let counted = builder.binary(Op::BitwiseOr, votes, bit);
            let takes_part = builder.compare(Op::IEqual, state, lowest);
            builder.select(takes_part, counted, votes)
        });
        warp_states.set(builder, place.warp, lowest);
        warp_votes.set(builder, place.warp, votes);
    });
    let leads_block = builder.compare(Op::IEqual, place.thread, first);
    builder.when(leads_block, |builder| {
        let lowest = lowest_state(builder, &states, first, place.threads);
        block_state.set(builder, first, lowest);
    });
    barrier(builder);

    let votes = warp_votes.get(builder, place.warp);
    builder.store(own.votes, votes);
    let (in_warp, in_block) = (
        warp_states.get(builder, place.warp),
        block_state.get(builder, first),
    );
    let [at_barrier, finished] = [AT_BARRIER, FINISHED].map(|state| builder.globals.int(32, state));
    let is_at_barrier = builder.compare(Op::UGreaterThanEqual, state, at_barrier);
    let barrier_opens = builder.compare(Op::UGreaterThanEqual, in_block, at_barrier);
    let is_lowest = builder.compare(Op::IEqual, state, in_warp);
    let goes_on = builder.select(is_at_barrier, barrier_opens, is_lowest);
    let resumed = builder.select(goes_on, state, finished);
    builder.store(own.next, resumed);

    let exit = builder.globals.fresh_id();
    let all_finished = builder.compare(Op::IEqual, in_block, finished);
    builder.effect(Op::BranchConditional, &[all_finished, exit, resume]);
    builder.start(exit);
    builder.effect(Op::Return, &[]);
}

fn lesser(builder: &mut Builder<'_>, left: Id, right: Id) -> Id {
    let is_less = builder.compare(Op::ULessThan, left, right);
    builder.select(is_less, left, right)
}

fn lowest_state(builder: &mut Builder<'_>, states: &Shared, first: Id, count: Id) -> Id {
    fold(builder, FINISHED, count, |builder, lowest, offset| {
        let thread = builder.binary(Op::IAdd, first, offset);
        let state = states.get(builder, thread);
        lesser(builder, lowest, state)
    })
}

/// Writes a loop that passes a word through `step` for each number below `count`.
fn fold(
    builder: &mut Builder<'_>,
    start: u64,
    count: Id,
    step: impl FnOnce(&mut Builder<'_>, Id, Id) -> Id,
) -> Id {
    let start = builder.globals.int(32, start);
    let total = builder.local(builder.globals.type_of(start));
    builder.store(total, start);
    builder.repeat(count, |builder, index| {
        let before = builder.load(total);
        let after = step(builder, before, index);
        builder.store(total, after);
    });
    builder.load(total)
}
