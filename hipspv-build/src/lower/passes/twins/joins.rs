//! Cuts where long stretches of code would otherwise be in several regions.
//!
//! Each region has its own copy of its blocks. A copy saves a trip through the scheduler, which is
//! worth it only for a short stretch. This keeps a twin's size proportional to its kernel's.

use std::collections::HashSet;

use spirv::Op;

use super::cuts::{Cut, Cuts};
use crate::lower::ir::{Function, Globals, Graph};

/// The most instructions that are copied to save a cut.
const WORTH_COPYING: usize = 64;

/// The regions that a block is in.
#[derive(Clone, Copy, PartialEq)]
enum Owner {
    /// The one that starts at this block.
    One(usize),
    Several,
}

/// The blocks must be sorted.
pub(super) fn cut(globals: &mut Globals, function: &mut Function, cuts: &mut Cuts) {
    let graph = Graph::new(function);
    let blocks = &function.blocks;
    let mut starts: Vec<bool> = blocks.iter().map(|it| cuts.of(it).is_some()).collect();
    starts[0] = true;
    let is_long = |starts: &[bool], first: usize| {
        let (mut seen, mut pending, mut length) = (HashSet::from([first]), vec![first], 0);
        while let Some(at) = pending.pop().filter(|_| length <= WORTH_COPYING) {
            length += blocks[at].body.iter().filter(|it| it.op != Op::Phi).count();
            let next = graph.successors[at].iter().copied();
            pending.extend(next.filter(|&to| to != graph.exit && !starts[to] && seen.insert(to)));
        }
        length > WORTH_COPYING
    };

    // A cut at a loop's head changes who owns the blocks that came after it on the last walk.
    let mut joins = HashSet::new();
    let mut owners: Vec<Option<Owner>> = vec![None; blocks.len()];
    let mut changed = true;
    while std::mem::take(&mut changed) {
        for at in 0..blocks.len() {
            let arriving = graph.predecessors[at]
                .iter()
                .filter_map(|&from| owners[from]);
            let mut owner =
                arriving.reduce(|one, other| if one == other { one } else { Owner::Several });
            if !starts[at] && owner == Some(Owner::Several) && is_long(&starts, at) {
                starts[at] = true;
                joins.insert(at);
                owners[at..].fill(None);
            }
            if starts[at] {
                owner = Some(Owner::One(at));
            }
            changed |= std::mem::replace(&mut owners[at], owner) != owner;
        }
    }

    let mut places = HashSet::new();
    let mut place = 0;
    for (at, block) in blocks.iter().enumerate() {
        let phis = block.body.iter().take_while(|it| it.op == Op::Phi).count();
        places.extend(joins.contains(&at).then_some(place + phis));
        place += block.body.len();
    }
    cuts.split(globals, function, |_, place, _| {
        places.contains(&place).then_some(Cut::InStep)
    });
}
