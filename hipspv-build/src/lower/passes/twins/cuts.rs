//! The places where a thread stops, so that others can go first.

use std::collections::HashMap;

use spirv::{Op, Scope};

use crate::lower::ir::{Block, Builder, Function, Globals, Id, Instruction, Substitution};

/// Why a thread stops.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Cut {
    /// So that the lanes that are behind it catch up.
    InStep,
    /// It waits for something in memory, so other warps get a turn.
    Yield,
    /// Likewise, and those of its warp that have left the loop go first: one may hold a lock.
    YieldToLanes,
    WarpBarrier,
    Shuffle,
    Ballot,
    BlockBarrier,
}

impl Cut {
    /// The cut that `instruction` itself asks for.
    pub(super) fn at(globals: &Globals, instruction: &Instruction) -> Option<Self> {
        match instruction.op {
            Op::GroupNonUniformShuffle => Some(Self::Shuffle),
            Op::GroupNonUniformBallot => Some(Self::Ballot),
            Op::ControlBarrier => match globals.int_value(instruction.args[0]) {
                Some(scope) if scope == Scope::Subgroup as u64 => Some(Self::WarpBarrier),
                _ => Some(Self::BlockBarrier),
            },
            _ => None,
        }
    }

    /// Whether the source asks for it.
    pub(super) fn is_explicit(self) -> bool {
        !matches!(self, Self::InStep | Self::Yield | Self::YieldToLanes)
    }

    /// Whether each lane offers the others a value, which is the instruction's second operand.
    pub(super) fn has_offer(self) -> bool {
        matches!(self, Self::Shuffle | Self::Ballot)
    }
}

pub(in crate::lower::passes) fn is_warp_operation(
    globals: &Globals,
    instruction: &Instruction,
) -> bool {
    Cut::at(globals, instruction).is_some_and(|cut| cut != Cut::BlockBarrier)
}

/// The cuts of a function. Each is at the start of a block that has no phis.
#[derive(Default)]
pub(super) struct Cuts(HashMap<Id, Cut>);

impl Cuts {
    pub(super) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// The cut that `block` starts with.
    pub(super) fn of(&self, block: &Block) -> Option<Cut> {
        self.0.get(&block.label).copied()
    }

    /// Cuts before each instruction that `choose` picks, given its place among all the function's.
    pub(super) fn split(
        &mut self,
        globals: &mut Globals,
        function: &mut Function,
        choose: impl Fn(&Globals, usize, &Instruction) -> Option<Cut>,
    ) {
        let mut places = 0..;
        function.rewrite(globals, |builder, mut it| {
            let place = places.next().unwrap_or_default();
            if let Some(cut) = choose(builder.globals, place, &it) {
                // An offer has to be in memory, even if it is a constant.
                if cut.has_offer() {
                    let ty = builder.globals.type_of(it.args[1]);
                    it.args[1] = builder.emit(Op::CopyObject, ty, &[it.args[1]]);
                }
                self.add(builder, cut);
            }
            builder.push(it);
        });
    }

    /// Cuts the way back to the head of each of these loops, which are given by their heads' labels.
    pub(super) fn close_loops(
        &mut self,
        globals: &mut Globals,
        function: &mut Function,
        loops: &HashMap<Id, Cut>,
    ) {
        for range in function.sort_into_loops() {
            let Some(&cut) = loops.get(&function.blocks[range.start].label) else {
                continue;
            };
            let latch = globals.fresh_id();
            let mut builder = Builder::new(globals, latch);
            let closing = builder.globals.fresh_id();
            let head = function.blocks[range.start].label;
            // Nested loops have been closed already, by blocks that lead only to their own heads.
            let members = &mut function.blocks[range];
            let labels: Vec<Id> = members.iter().map(|block| block.label).collect();
            for phi in members[0].phis_mut() {
                let entries = phi.args.as_chunks().0.iter();
                let (back, first): (Vec<[Id; 2]>, _) =
                    entries.partition(|[_, from]| labels.contains(from));
                let next = builder.emit(Op::Phi, phi.ty, back.as_flattened());
                phi.args = [first.as_flattened(), &[next, closing]].concat();
            }
            let redirect = Substitution::from([(head, latch)]);
            for terminator in members.iter_mut().filter_map(|block| block.body.last_mut()) {
                terminator.substitute(&redirect);
            }
            builder.fall_into(closing);
            builder.effect(Op::Branch, &[head]);
            self.0.insert(closing, cut);
            function.blocks.extend(builder.finish().1);
        }
        function.sort_blocks();
    }

    fn add(&mut self, builder: &mut Builder<'_>, cut: Cut) {
        let label = builder.globals.fresh_id();
        builder.fall_into(label);
        self.0.insert(label, cut);
    }
}
