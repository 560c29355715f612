//! Decides how each value that a thread needs after a cut gets there.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use spirv::Op;

use super::cuts::{Cut, Cuts};
use crate::lower::ir::{Function, Globals, Graph, Id, Instruction};

/// The most instructions that are run again to save keeping a value.
const WORTH_RECOMPUTING: usize = 96;

/// The values that outlive their blocks.
pub(super) struct Kept {
    /// The values that are used outside the block that makes them.
    pub travelling: HashSet<Id>,
    /// The values that are worked out again after a cut. The driver then sees that neighbouring
    /// lanes have neighbouring addresses.
    pub recomputed: HashMap<Id, Instruction>,
    /// The other values that cross a cut, and the slots of the frame that hold them meanwhile.
    pub slots: HashMap<Id, usize>,
    /// The type of each slot.
    pub slot_types: Vec<Id>,
    /// For the position of each block, the values that cross its cut.
    pub crossing: Vec<BTreeSet<Id>>,
}

impl Kept {
    /// There must be no phis, and the blocks must be sorted. `is_free` picks the values that every
    /// region can make for itself.
    pub(super) fn of(
        globals: &Globals,
        function: &Function,
        cuts: &Cuts,
        varying: &HashSet<Id>,
        is_free: impl Fn(&Instruction) -> bool,
    ) -> Self {
        let blocks = &function.blocks;
        let offers: HashSet<Id> = (blocks.iter())
            .filter(|block| cuts.of(block).is_some_and(Cut::has_offer))
            .map(|block| block.body[0].args[1])
            .collect();
        let mut homes = HashMap::new();
        let mut users: BTreeMap<Id, Vec<usize>> = BTreeMap::new();
        let mut costs: HashMap<Id, usize> = HashMap::new();
        let mut recomputed = HashMap::new();
        for (at, block) in blocks.iter().enumerate() {
            for it in &block.body {
                let mut cost =
                    Some(1).filter(|_| is_cheap(globals, it) && !offers.contains(&it.id));
                for operand in it.operands() {
                    let Some(&home) = homes.get(&operand) else {
                        continue;
                    };
                    if home != at {
                        users.entry(operand).or_default().push(at);
                    }
                    let uniform = (!varying.contains(&operand)).then_some(0);
                    cost = cost
                        .zip(costs.get(&operand).copied().or(uniform))
                        .map(|(sum, it)| sum + it);
                }
                if let Some(cost) = cost
                    .filter(|&it| it <= WORTH_RECOMPUTING)
                    .or(is_free(it).then_some(0))
                {
                    costs.insert(it.id, cost);
                    recomputed.insert(it.id, it.clone());
                }
                homes.extend((it.id != 0).then_some((it.id, at)));
            }
        }

        // Walk back from each use to the block that makes the value, and note the cuts on the way.
        let graph = Graph::new(function);
        let is_cut: Vec<bool> = blocks.iter().map(|it| cuts.of(it).is_some()).collect();
        let mut crossing = vec![BTreeSet::new(); blocks.len()];
        let mut last_seen = vec![0; blocks.len()];
        for (&value, pending) in &mut users {
            last_seen[homes[&value]] = value;
            while let Some(at) = pending.pop() {
                if std::mem::replace(&mut last_seen[at], value) != value {
                    crossing[at].extend(is_cut[at].then_some(value));
                    pending.extend(&graph.predecessors[at]);
                }
            }
        }
        // What a value is worked out from has to cross in its place.
        for values in &mut crossing {
            let mut pending = Vec::from_iter(values.iter().copied());
            while let Some(value) = pending.pop() {
                let operands = recomputed
                    .get(&value)
                    .into_iter()
                    .flat_map(Instruction::operands);
                pending.extend(operands.filter(|id| homes.contains_key(id) && values.insert(*id)));
            }
        }

        let mut kept = Self {
            travelling: users
                .keys()
                .chain(crossing.iter().flatten())
                .copied()
                .collect(),
            recomputed,
            slots: HashMap::new(),
            slot_types: Vec::new(),
            crossing,
        };
        kept.assign_slots(globals);
        kept
    }

    /// Values of one type share a slot unless they cross the same cut.
    fn assign_slots(&mut self, globals: &Globals) {
        let mut cuts_of: BTreeMap<Id, Vec<usize>> = BTreeMap::new();
        for (at, values) in self.crossing.iter().enumerate() {
            for value in values.iter().filter(|it| !self.recomputed.contains_key(it)) {
                cuts_of.entry(*value).or_default().push(at);
            }
        }
        let mut taken: Vec<Vec<bool>> = Vec::new();
        for (value, cuts) in cuts_of {
            let ty = globals.type_of(value);
            let is_free = |&slot: &usize| {
                self.slot_types[slot] == ty && !cuts.iter().any(|&at| taken[slot][at])
            };
            let slot = (0..taken.len()).find(is_free).unwrap_or_else(|| {
                self.slot_types.push(ty);
                taken.push(vec![false; self.crossing.len()]);
                taken.len() - 1
            });
            cuts.iter().for_each(|&at| taken[slot][at] = true);
            self.slots.insert(value, slot);
        }
    }
}

/// Whether `instruction` takes next to no time, and is harmless for a lane that never ran it.
fn is_cheap(globals: &Globals, instruction: &Instruction) -> bool {
    use Op::*;
    match instruction.op {
        UDiv | SDiv | UMod | SRem => globals
            .int_value(instruction.args[1])
            .is_some_and(|divisor| (1..128).contains(&divisor) || divisor.is_power_of_two()),
        IAdd | ISub | IMul | SNegate | UConvert | SConvert | Select | CopyObject => true,
        CompositeExtract | VectorExtractDynamic | CompositeInsert => true,
        op => [
            AccessChain..=InBoundsPtrAccessChain,
            ConvertPtrToU..=Bitcast,
            LogicalEqual..=SLessThanEqual,
            ShiftRightLogical..=Not,
        ]
        .iter()
        .any(|range| range.contains(&op)),
    }
}
