//! Has the lanes of a warp take each turn of a loop together, where that is faster.
//!
//! A driver vectorises only innermost loops. Cut at each turn, the kernel's loop is the outer one,
//! and the loop over lanes the inner.

use std::collections::{HashMap, HashSet};

use super::cuts::{Cut, Cuts};
use crate::lower::ir::{Function, Globals, Id, Loop};
use crate::lower::passes::divergence::Divergence;

/// Cuts each innermost loop in which all threads take the same turns, each with data of its own.
/// `apart` are the labels of the blocks that only some threads may come to.
pub(super) fn cut(
    globals: &mut Globals,
    function: &mut Function,
    cuts: &mut Cuts,
    apart: &HashSet<Id>,
) {
    let loops = function.sort_into_loops();
    if loops.is_empty() {
        return;
    }
    let varying = Divergence::of(globals, function).varying;
    let is_worth_it = |range: &&Loop| {
        let blocks = &function.blocks[(*range).clone()];
        let holds = |inner: &Loop| range.start < inner.start && inner.end <= range.end;
        !apart.contains(&blocks[0].label)
            && !loops.iter().any(holds)
            && blocks.iter().all(|block| cuts.of(block).is_none())
            && (blocks.iter().flat_map(|block| &block.body)).any(|it| varying.contains(&it.id))
    };
    let heads: HashMap<Id, Cut> = (loops.iter().filter(is_worth_it))
        .map(|range| (function.blocks[range.start].label, Cut::InStep))
        .collect();
    cuts.close_loops(globals, function, &heads);
}
