//! Keeps the lanes of a warp in step where they could tell otherwise.
//!
//! On a GPU every lane finishes an instruction before any starts the next. In a region, one lane
//! runs to the end before the next starts. The difference shows only if two accesses in the region
//! may be to the same place and one of them writes, so there is a cut between each such pair.
//! That goes for shared memory, and for `volatile` accesses to any other.

use std::collections::HashSet;
use std::ops::BitOr;

use spirv::Op;

use super::cuts::Cut;
use super::origins::{GLOBAL, Memory, Origins, SHARED};
use super::waiting::Loops;
use crate::lower::ir::{Function, Globals, Instruction};
use crate::lower::passes::divergence::Divergence;

#[derive(Clone, Copy, Default, PartialEq)]
struct Accesses {
    reads: Memory,
    writes: Memory,
}

/// The instructions that need a cut before them, by their places among all the function's.
pub(super) fn places(
    globals: &Globals,
    function: &Function,
    origins: &Origins,
    loops: &Loops,
    divergence: &Divergence,
) -> HashSet<usize> {
    let edges = function.edges();
    let mut accesses: Vec<Vec<Accesses>> = (function.blocks.iter())
        .map(|block| {
            block
                .body
                .iter()
                .map(|it| Accesses::of(globals, it, origins))
                .collect()
        })
        .collect();
    // A retry loop counts as one access, on the way into it. Cut apart, all its lanes but one
    // would fail in each turn.
    for range in &loops.retries {
        let inside = accesses[range.clone()].iter_mut().flatten();
        let all = inside
            .map(std::mem::take)
            .fold(Accesses::default(), BitOr::bitor);
        for from in (0..range.start).filter(|&from| edges[from].contains(&range.start)) {
            let terminator = accesses[from].last_mut().expect("a block has a terminator");
            *terminator = *terminator | all;
        }
    }

    let mut places = HashSet::new();
    let mut entering = vec![Accesses::default(); function.blocks.len()];
    let mut changed = true;
    while std::mem::take(&mut changed) {
        let mut place = 0;
        for (at, block) in function.blocks.iter().enumerate() {
            // Lanes that go around this block pass none of its cuts. So for later blocks, such a
            // cut settles nothing.
            let is_passed_by_all = !divergence.apart.contains(&block.label);
            let (mut since_cut, mut unsettled) = (entering[at], entering[at]);
            for (instruction, &access) in block.body.iter().zip(&accesses[at]) {
                if access.clashes_with(since_cut) {
                    places.insert(place);
                }
                let cut = Cut::at(globals, instruction);
                if cut.is_some() || places.contains(&place) {
                    since_cut = Accesses::default();
                    if is_passed_by_all || cut == Some(Cut::BlockBarrier) {
                        unsettled = since_cut;
                    }
                }
                (since_cut, unsettled) = (since_cut | access, unsettled | access);
                place += 1;
            }
            for &next in &edges[at] {
                let grown = entering[next] | unsettled;
                changed |= std::mem::replace(&mut entering[next], grown) != grown && next <= at;
            }
        }
    }
    places
}

impl Accesses {
    fn of(globals: &Globals, instruction: &Instruction, origins: &Origins) -> Self {
        let watched = SHARED | if instruction.is_volatile() { GLOBAL } else { 0 };
        let at = |index: usize| origins.get(instruction.args[index]) & watched;
        let (reads, writes) = match instruction.op {
            Op::Load | Op::AtomicLoad => (at(0), 0),
            Op::CopyMemory | Op::CopyMemorySized => (at(1), at(0)),
            Op::ExtInst => {
                let pointers = instruction.operands().filter(|&id| globals.is_pointer(id));
                (
                    0,
                    pointers.fold(0, |all, id| all | origins.get(id) & watched),
                )
            }
            op if op == Op::Store || instruction.is_atomic() => (0, at(0)),
            _ => (0, 0),
        };
        Self { reads, writes }
    }

    fn clashes_with(self, earlier: Self) -> bool {
        self.reads & earlier.writes | self.writes & (earlier.reads | earlier.writes) != 0
    }
}

impl BitOr for Accesses {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self {
            reads: self.reads | other.reads,
            writes: self.writes | other.writes,
        }
    }
}
