//! Orders blocks so that letting the earliest waiting lanes go first brings a warp back together,
//! as hardware does.
//!
//! A block comes after every block that leads to it, apart from loops. The blocks of a loop stay
//! together, and end with a warp barrier so that no lane gets a turn ahead of the others. That
//! also leaves no loop to be resumed in its middle, on which PoCL's compiler recurses without end.

use std::collections::HashMap;
use std::mem;

use spirv::{Op, Scope};

use super::Meeting;
use crate::lower::ir::{Block, Function, Globals, Instruction, Substitution, postorder};

/// Puts the blocks in that order and adds the barriers. There must be no phis.
pub(super) fn reconverge(globals: &mut Globals, function: &mut Function) {
    function.sort_blocks();
    function.blocks = arranged(globals, mem::take(&mut function.blocks));
}

/// Orders blocks that the first of them reaches, ignoring the edges back to it.
fn arranged(globals: &mut Globals, blocks: Vec<Block>) -> Vec<Block> {
    let components = components(&blocks);
    let mut blocks: Vec<_> = blocks.into_iter().map(Some).collect();
    let mut order = Vec::new();
    for (place, component) in components.iter().enumerate() {
        let members: Vec<Block> = component
            .iter()
            .filter_map(|&at| blocks[at].take())
            .collect();
        let head = members[0].label;
        let is_loop = place > 0
            && members
                .iter()
                .flat_map(Block::successors)
                .any(|to| to == head);
        let mut instructions = members.iter().flat_map(|block| &block.body);
        if is_loop && instructions.any(|it| Meeting::at(globals, it).is_some()) {
            let body = arranged(globals, members);
            order.extend(with_closing_barrier(globals, body));
        } else {
            order.extend(members);
        }
    }
    order
}

/// The strongly connected components, in the order of the edges between them. Each lists the
/// position of its entry first.
fn components(blocks: &[Block]) -> Vec<Vec<usize>> {
    let positions: HashMap<_, _> = blocks
        .iter()
        .map(|block| block.label)
        .zip(0_usize..)
        .skip(1)
        .collect();
    let inside = |block: &Block| {
        block
            .successors()
            .filter_map(|to| positions.get(&to).copied())
            .collect()
    };
    let edges: Vec<Vec<usize>> = blocks.iter().map(inside).collect();
    let mut sources = vec![Vec::new(); blocks.len()];
    for (from, targets) in edges.iter().enumerate() {
        targets.iter().for_each(|&to| sources[to].push(from));
    }

    // Kosaraju's algorithm: walk the edges backward, from each node in reverse postorder.
    let mut taken = vec![false; blocks.len()];
    let mut components = Vec::new();
    for entry in postorder(&edges, 0).into_iter().rev() {
        let mut members = Vec::new();
        let mut pending = vec![entry];
        while let Some(node) = pending.pop() {
            if !mem::replace(&mut taken[node], true) {
                members.push(node);
                pending.extend(&sources[node]);
            }
        }
        components.extend((!members.is_empty()).then_some(members));
    }
    components
}

/// Sends the edges back to a loop's first block through a new last block, with a warp barrier.
fn with_closing_barrier(globals: &mut Globals, mut body: Vec<Block>) -> Vec<Block> {
    let (head, label) = (body[0].label, globals.fresh_id());
    let redirect = Substitution::from([(head, label)]);
    let terminators = body.iter_mut().filter_map(|block| block.body.last_mut());
    terminators.for_each(|terminator| terminator.substitute(&redirect));

    let (scope, relaxed) = (globals.int(32, Scope::Subgroup as u64), globals.int(32, 0));
    let barrier = Instruction::new(Op::ControlBarrier, 0, 0, &[scope, scope, relaxed]);
    body.push(Block {
        label,
        body: vec![barrier, Instruction::new(Op::Branch, 0, 0, &[head])],
    });
    body
}
