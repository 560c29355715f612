//! Ranks the cuts, so that letting the lanes at the lowest go first brings a warp back together.
//!
//! A cut ranks after all that lead to it, and a loop's cuts rank before those that follow the loop.
//! That is how hardware treats a warp whose lanes have gone different ways.

use std::collections::{HashMap, HashSet};

use super::cuts::{Cut, Cuts};
use crate::lower::ir::{Function, Globals, Graph, Id, Loop};

/// Ends a loop in a cut if some lanes could otherwise get a turn ahead of the others.
/// `apart` are the labels of the blocks that only some lanes may come to.
pub(super) fn close_loops(
    globals: &mut Globals,
    function: &mut Function,
    cuts: &mut Cuts,
    apart: &HashSet<Id>,
) {
    let loops = function.sort_into_loops();
    let (blocks, edges) = (&function.blocks, function.edges());
    let can_get_ahead = |range: &Loop| {
        let cut_at = |at: usize| cuts.of(&blocks[at]);
        let is_skippable = |at: usize| cut_at(at).is_some() && apart.contains(&blocks[at].label);
        // A block barrier holds back the lanes that are ahead just as well.
        let (mut seen, mut pending) = (HashSet::new(), vec![range.start]);
        while let Some(at) = pending.pop() {
            if range.contains(&at) && cut_at(at) != Some(Cut::BlockBarrier) && seen.insert(at) {
                pending.extend(&edges[at]);
            }
        }
        let is_closed = matches!(cut_at(range.end - 1), Some(Cut::Yield | Cut::YieldToLanes));
        !is_closed && range.clone().any(is_skippable) && seen.iter().any(|&at| cut_at(at).is_some())
    };
    let heads: HashMap<Id, Cut> = (loops.into_iter().filter(can_get_ahead))
        .map(|range| (blocks[range.start].label, Cut::InStep))
        .collect();
    cuts.close_loops(globals, function, &heads);
}

/// Sorts the blocks, and returns the positions of those that start regions, lowest rank first.
/// Adds to `apart` the blocks that lanes run ahead of their warp.
pub(super) fn rank(function: &mut Function, cuts: &Cuts, apart: &mut HashSet<Id>) -> Vec<usize> {
    let loops = function.sort_into_loops();
    let (blocks, graph) = (&function.blocks, Graph::new(function));
    let mut order = Vec::from_iter(0..blocks.len());
    let mut locks: Vec<&Loop> = (loops.iter())
        .filter(|range| cuts.of(&blocks[range.end - 1]) == Some(Cut::YieldToLanes))
        .collect();
    locks.sort_by_key(|range| usize::MAX - range.start);
    for lock in locks {
        // What follows a lock, and nothing else leads to, ranks before the wait for it.
        let is_around = |outer: &&Loop| outer.start < lock.start && lock.end <= outer.end;
        let end = (loops.iter().find(is_around)).map_or(blocks.len(), |outer| {
            outer.end - usize::from(cuts.of(&blocks[outer.end - 1]).is_some())
        });
        let mut held: HashSet<usize> = lock.clone().collect();
        for (at, block) in blocks.iter().enumerate().take(end).skip(lock.end) {
            let follows =
                (graph.predecessors[at].iter()).all(|&from| from >= at || held.contains(&from));
            if follows && !cuts.of(block).is_some_and(Cut::is_explicit) {
                held.insert(at);
                apart.insert(block.label);
            }
        }
        let wait = lock.end - 1;
        let start = order.iter().position(|&at| at == wait).unwrap_or_default();
        order[start..].sort_by_key(|&at| (!held.contains(&at), at == wait));
    }
    order.retain(|&at| at == 0 || cuts.of(&blocks[at]).is_some());
    order
}
