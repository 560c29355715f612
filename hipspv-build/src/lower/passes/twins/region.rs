//! Writes one region of a twin, as a loop over the lanes of a warp.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use spirv::Op;

use super::cuts::{Cut, Cuts};
use super::frame::Array;
use super::kept::Kept;
use super::scheduler::{FINISHED, LANES, Warp};
use crate::lower::ir::{Block, Builder, Id, Instruction, Substitution};
use crate::lower::passes::divergence::Divergence;

/// A kernel that has been cut, and where its threads keep what is theirs.
pub(super) struct Program<'a> {
    /// They have no phis.
    pub blocks: &'a [Block],
    pub edges: Vec<Vec<usize>>,
    pub cuts: &'a Cuts,
    /// The key of a thread that comes to the start of a region, by the position of that block.
    pub arrivals: HashMap<usize, u64>,
    pub divergence: &'a Divergence,
    pub kept: &'a Kept,
    pub keys: Array,
    pub slots: Vec<Array>,
    /// A copy of what one warp's lanes offer in a shuffle.
    pub offers: Array,
    /// A 64-bit zero that a driver cannot see to be one. Intel's vectorises a load whose index is a
    /// masked 32-bit number into one that takes two lanes' numbers for one index. This widens them.
    pub hidden_zero: Id,
    /// The kernel's local variables.
    pub own_variables: BTreeMap<Id, Array>,
    /// How many there are of each: one for each thread, or one for all.
    pub copies: u64,
}

/// One lane's pass through a region.
struct Lane {
    /// Its thread's number in the block.
    thread: Id,
    /// Its `threadIdx`.
    index: Id,
    /// The local variable with its key.
    key: Id,
    /// For each slot that the region may write, the local variable with its contents.
    slots: BTreeMap<usize, Id>,
}

pub(super) struct Region<'a> {
    program: &'a Program<'a>,
    key: u64,
    /// The positions of its blocks, and of the cuts at which it ends.
    members: BTreeSet<usize>,
    ends: BTreeSet<usize>,
    start: usize,
    /// The values that its first block makes, and those that the others do.
    made_first: HashSet<Id>,
    made_later: HashSet<Id>,
    /// What stands for each value that is known from the first block on.
    known: Substitution,
    /// The local variables that carry the other values from block to block.
    variables: &'a mut HashMap<Id, Id>,
}

impl<'a> Region<'a> {
    /// The region that starts at the block `start`, for the threads that have `key`.
    pub(super) fn new(
        program: &'a Program<'a>,
        start: usize,
        key: u64,
        variables: &'a mut HashMap<Id, Id>,
    ) -> Self {
        let (mut members, mut ends) = (BTreeSet::new(), BTreeSet::new());
        let mut pending = program.edges[start].clone();
        while let Some(at) = pending.pop() {
            if program.arrivals.contains_key(&at) {
                ends.insert(at);
            } else if members.insert(at) {
                pending.extend(&program.edges[at]);
            }
        }
        let made_in = |at: usize| program.blocks[at].body.iter().map(|it| it.id);
        Self {
            program,
            key,
            made_first: made_in(start).collect(),
            made_later: members.iter().copied().flat_map(made_in).collect(),
            members,
            ends,
            start,
            known: Substitution::new(),
            variables,
        }
    }

    /// Writes the loop. It leaves the warp's lowest key in the local variable `lowest`.
    pub(super) fn write(mut self, builder: &mut Builder<'_>, warp: &Warp, lowest: Id) {
        let needed = self.needed();
        self.load_uniform_values(builder, warp, &needed);
        self.gather_offers(builder, warp);
        let finished = builder.globals.int(32, FINISHED);
        builder.store(lowest, finished);
        builder.repeat(warp.stretches, |builder, stretch| {
            let lane = builder.binary(Op::IMul, stretch, warp.stretch);
            let first = builder.binary(Op::IAdd, warp.first, lane);
            let [x, y, z] = coordinates(builder, first, warp.block_size);
            builder.repeat(warp.stretch, |builder, step| {
                let [thread, x] = [first, x].map(|start| builder.binary(Op::IAdd, start, step));
                let ty = builder.globals.type_of(x);
                let ty = builder.globals.intern(Op::TypeVector, 0, &[ty, 3]);
                let index = builder.emit(Op::CompositeConstruct, ty, &[x, y, z]);
                let key = self.write_lane(builder, warp, thread, index, &needed);
                builder.lower_to(lowest, key);
            });
        });
    }

    fn first_block(&self) -> &'a Block {
        &self.program.blocks[self.start]
    }

    /// Whether every lane of a warp is here whenever one is.
    fn has_whole_warp(&self) -> bool {
        !self
            .program
            .divergence
            .apart
            .contains(&self.first_block().label)
    }

    /// The values from before the cut, and the local variables, that the region must have at hand.
    fn needed(&self) -> BTreeSet<Id> {
        let Program {
            blocks,
            kept,
            own_variables,
            ..
        } = self.program;
        let crossing = &kept.crossing[self.start];
        let members = self.members.iter().map(|&at| &blocks[at]);
        let instructions = members
            .chain([self.first_block()])
            .flat_map(|block| &block.body);
        let mut pending: Vec<Id> = instructions.flat_map(Instruction::operands).collect();
        // A lane may reach an end without making these anew.
        pending.extend(crossing.iter().filter(|it| self.made_later.contains(it)));
        let mut needed = BTreeSet::new();
        while let Some(value) = pending.pop() {
            if (crossing.contains(&value) || own_variables.contains_key(&value))
                && needed.insert(value)
            {
                pending.extend(
                    kept.recomputed
                        .get(&value)
                        .into_iter()
                        .flat_map(Instruction::operands),
                );
            }
        }
        needed
    }

    /// The key that `thread` has now.
    fn key_of(&self, builder: &mut Builder<'_>, warp: &Warp, thread: Id) -> Id {
        let stored = self.program.keys.get(builder, thread);
        builder.binary(Op::BitwiseXor, stored, warp.phase)
    }

    /// Compares `key` with that of the threads which are at this region.
    fn compare(&self, builder: &mut Builder<'_>, op: Op, key: Id) -> Id {
        let own = builder.globals.int(32, self.key);
        builder.compare(op, key, own)
    }

    /// Takes what is the same for all the lanes here from one of them, ahead of the loop.
    fn load_uniform_values(
        &mut self,
        builder: &mut Builder<'_>,
        warp: &Warp,
        needed: &BTreeSet<Id>,
    ) {
        let Program {
            kept, divergence, ..
        } = self.program;
        let is_uniform =
            |value: &&Id| kept.slots.contains_key(value) && !divergence.varying.contains(value);
        let mut leader = self.has_whole_warp().then_some(warp.first);
        for &value in needed.iter().filter(is_uniform) {
            let thread = *leader.get_or_insert_with(|| {
                let is_elsewhere = |builder: &mut Builder<'_>, lane| {
                    let thread = builder.binary(Op::IAdd, warp.first, lane);
                    let key = self.key_of(builder, warp, thread);
                    self.compare(builder, Op::INotEqual, key)
                };
                let lane = builder.count_while(is_elsewhere, |_, _| {});
                builder.binary(Op::IAdd, warp.first, lane)
            });
            let loaded = self.load(builder, value, thread);
            self.known.insert(value, loaded);
        }
    }

    /// Counts a ballot, or copies the offers in a shuffle before the lanes overwrite them.
    fn gather_offers(&mut self, builder: &mut Builder<'_>, warp: &Warp) {
        let block = self.first_block();
        let Some(cut) = self.program.cuts.of(block).filter(|cut| cut.has_offer()) else {
            return;
        };
        let meeting = &block.body[0];
        let offers = self.program.slots[self.program.kept.slots[&meeting.args[1]]];
        let none = builder.globals.int(32, 0);
        let votes = builder.local_with(none);
        builder.repeat(warp.lanes, |builder, lane| {
            let thread = builder.binary(Op::IAdd, warp.first, lane);
            let offer = offers.get(builder, thread);
            if cut == Cut::Shuffle {
                return self.program.offers.set(builder, lane, offer);
            }
            let key = self.key_of(builder, warp, thread);
            let is_here = self.compare(builder, Op::IEqual, key);
            let (vote, lane) = (
                builder.select(is_here, offer, none),
                builder.resize(lane, 32),
            );
            let (bit, before) = (
                builder.binary(Op::ShiftLeftLogical, vote, lane),
                builder.load(votes),
            );
            let after = builder.binary(Op::BitwiseOr, before, bit);
            builder.store(votes, after);
        });
        if cut == Cut::Ballot {
            let votes = builder.load(votes);
            let result = builder.emit(
                Op::CompositeConstruct,
                meeting.ty,
                &[votes, none, none, none],
            );
            self.known.insert(meeting.id, result);
        }
    }

    /// Writes the body of the loop. Returns the key that the lane ends with.
    ///
    /// Every lane loads and stores the frame, whether it is here or not. So only the kernel's own
    /// accesses need masks, which are slow on some processors.
    fn write_lane(
        &mut self,
        builder: &mut Builder<'_>,
        warp: &Warp,
        thread: Id,
        index: Id,
        needed: &BTreeSet<Id>,
    ) -> Id {
        let program = self.program;
        let key = self.key_of(builder, warp, thread);
        let written = self.ends.iter().flat_map(|&end| self.saved_at(end));
        let written: BTreeSet<usize> = written.map(|(_, slot)| slot).collect();
        let lane = Lane {
            thread,
            index,
            key: builder.local_with(key),
            slots: (written.into_iter())
                .map(|slot| {
                    let contents = program.slots[slot].get(builder, thread);
                    (slot, builder.local_with(contents))
                })
                .collect(),
        };
        for &value in needed {
            let restored = self.restore(builder, &lane, value);
            if self.made_later.contains(&value) {
                let variable = self.variable(builder, value);
                builder.store(variable, restored);
            }
        }
        if program.cuts.of(self.first_block()) == Some(Cut::Shuffle) {
            let shuffle = &self.first_block().body[0];
            let source = self.restore(builder, &lane, shuffle.args[2]);
            let source = builder.with_constant(Op::BitwiseAnd, source, LANES - 1);
            let source = builder.resize(source, 64);
            let source = builder.binary(Op::BitwiseXor, source, program.hidden_zero);
            self.known
                .insert(shuffle.id, program.offers.get(builder, source));
        }

        let [body, after] = [(); 2].map(|()| builder.globals.fresh_id());
        if self.has_whole_warp() {
            builder.effect(Op::Branch, &[body]);
        } else {
            let is_here = self.compare(builder, Op::IEqual, key);
            builder.effect(Op::BranchConditional, &[is_here, body, after]);
        }
        self.write_blocks(builder, &lane, body, after);

        builder.start(after);
        for (&slot, &variable) in &lane.slots {
            let contents = builder.load(variable);
            program.slots[slot].set(builder, thread, contents);
        }
        let key = builder.load(lane.key);
        let stored = builder.binary(Op::BitwiseXor, key, warp.phase);
        program.keys.set(builder, thread, stored);
        key
    }

    /// The values that a lane has to save when it comes to `end`, and their slots.
    fn saved_at(&self, end: usize) -> impl Iterator<Item = (Id, usize)> {
        let kept = self.program.kept;
        let is_made = |it: &&Id| self.made_first.contains(it) || self.made_later.contains(it);
        let made = kept.crossing[end].iter().filter(is_made);
        made.filter_map(|value| Some((*value, *kept.slots.get(value)?)))
    }

    /// Loads `value` from the slot that `thread` keeps it in.
    fn load(&self, builder: &mut Builder<'_>, value: Id, thread: Id) -> Id {
        let contents = self.program.slots[self.program.kept.slots[&value]].get(builder, thread);
        if builder.globals.type_of(value) == builder.globals.bool_type() {
            builder.is_nonzero(contents)
        } else {
            contents
        }
    }

    /// Gives what `value` was before the cut.
    fn restore(&mut self, builder: &mut Builder<'_>, lane: &Lane, value: Id) -> Id {
        let program = self.program;
        let restored = if let Some(&known) = self.known.get(&value) {
            known
        } else if let Some(variable) = program.own_variables.get(&value) {
            let copy = if program.copies == 1 {
                builder.globals.int(64, 0)
            } else {
                lane.thread
            };
            variable.at(builder, copy)
        } else if let Some(instruction) = program.kept.recomputed.get(&value) {
            let mut instruction = instruction.clone();
            instruction.map_operands(|operand| self.restore(builder, lane, operand));
            self.copy(builder, lane, instruction)
        } else if program.kept.slots.contains_key(&value) {
            self.load(builder, value, lane.thread)
        } else {
            return value;
        };
        self.known.insert(value, restored);
        restored
    }

    /// Writes the kernel's own code, from the label `body` on. Every way out leads to `after`.
    fn write_blocks(&mut self, builder: &mut Builder<'_>, lane: &Lane, body: Id, after: Id) {
        let program = self.program;
        let labels: Substitution = (self.members.iter().chain(&self.ends))
            .map(|&at| (program.blocks[at].label, builder.globals.fresh_id()))
            .collect();
        let leave = |builder: &mut Builder<'_>, key: u64| {
            let key = builder.globals.int(32, key);
            builder.store(lane.key, key);
            builder.effect(Op::Branch, &[after]);
        };
        for at in [self.start].into_iter().chain(self.members.clone()) {
            let block = &program.blocks[at];
            builder.start(if at == self.start {
                body
            } else {
                labels[&block.label]
            });
            let mut local = Substitution::new();
            for original in &block.body {
                match original.op {
                    Op::Return | Op::Unreachable => leave(builder, FINISHED),
                    Op::ControlBarrier | Op::GroupNonUniformBallot | Op::GroupNonUniformShuffle => {
                    }
                    _ => {
                        let mut copy = original.clone();
                        copy.map_operands(|id| match labels.get(&id).or(local.get(&id)) {
                            Some(&found) => found,
                            None => self.fetch(builder, id),
                        });
                        let result = self.copy(builder, lane, copy);
                        local.insert(original.id, result);
                        if at != self.start && program.kept.travelling.contains(&original.id) {
                            let variable = self.variable(builder, original.id);
                            builder.store(variable, result);
                        }
                    }
                }
            }
            if at == self.start {
                self.known.extend(local);
            }
        }
        for end in self.ends.clone() {
            builder.start(labels[&program.blocks[end].label]);
            for (value, slot) in Vec::from_iter(self.saved_at(end)) {
                let mut contents = self.fetch(builder, value);
                if builder.globals.type_of(value) == builder.globals.bool_type() {
                    let [yes, no] = [1, 0].map(|number| builder.globals.int(32, number));
                    contents = builder.select(contents, yes, no);
                }
                builder.store(lane.slots[&slot], contents);
            }
            leave(builder, program.arrivals[&end]);
        }
    }

    /// Writes `instruction`, whose operands are this region's, and returns its result.
    fn copy(&self, builder: &mut Builder<'_>, lane: &Lane, mut instruction: Instruction) -> Id {
        match instruction.op {
            Op::Load
                if builder.globals.built_in(instruction.args[0])
                    == Some(spirv::BuiltIn::LocalInvocationId) =>
            {
                lane.index
            }
            _ => {
                if instruction.id != 0 {
                    instruction.id = builder.globals.value_like(instruction.id);
                }
                let result = instruction.id;
                builder.push(instruction);
                result
            }
        }
    }

    /// What stands for a value that another block made.
    fn fetch(&mut self, builder: &mut Builder<'_>, value: Id) -> Id {
        if self.made_later.contains(&value) {
            let variable = self.variable(builder, value);
            builder.load(variable)
        } else {
            self.known.get(&value).copied().unwrap_or(value)
        }
    }

    fn variable(&mut self, builder: &mut Builder<'_>, value: Id) -> Id {
        let ty = builder.globals.type_of(value);
        *self
            .variables
            .entry(value)
            .or_insert_with(|| builder.local(ty))
    }
}

/// The `threadIdx` of the thread with this number.
fn coordinates(builder: &mut Builder<'_>, thread: Id, block_size: [Id; 3]) -> [Id; 3] {
    let mut rest = builder.resize(thread, 32);
    block_size.map(|size| {
        let size = builder.resize(size, 32);
        let index = builder.binary(Op::UMod, rest, size);
        rest = builder.binary(Op::UDiv, rest, size);
        builder.resize(index, 64)
    })
}
