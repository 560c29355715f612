//! Finds a function's loops.

use std::collections::HashMap;
use std::mem;
use std::ops::Range;

use super::{Block, Function, postorder};

/// The positions of a loop's blocks. The first is its head.
pub(crate) type Loop = Range<usize>;

impl Function {
    /// Whether any branch goes backward. The blocks must be sorted.
    pub(crate) fn has_loop(&self) -> bool {
        let mut edges = self.edges().into_iter().enumerate();
        edges.any(|(from, targets)| targets.iter().any(|&to| to <= from))
    }

    /// Sorts the blocks so that each comes after all that lead to it, apart from the edges back to
    /// a loop's head, and so that a loop's blocks stay together. Returns the loops, inner ones first.
    pub(crate) fn sort_into_loops(&mut self) -> Vec<Loop> {
        self.sort_blocks();
        let mut nest = Nest {
            edges: self.edges(),
            order: Vec::new(),
            loops: Vec::new(),
        };
        nest.arrange(&Vec::from_iter(0..self.blocks.len()));
        let mut blocks: Vec<Option<Block>> = self.blocks.drain(..).map(Some).collect();
        self.blocks
            .extend(nest.order.iter().filter_map(|&at| blocks[at].take()));
        nest.loops
    }
}

struct Nest {
    edges: Vec<Vec<usize>>,
    order: Vec<usize>,
    loops: Vec<Loop>,
}

impl Nest {
    /// Orders blocks that the first of them reaches, ignoring the edges back to it.
    fn arrange(&mut self, blocks: &[usize]) {
        for component in self.components(blocks) {
            let (head, start) = (component[0], self.order.len());
            if component.len() > 1 || head != blocks[0] && self.edges[head].contains(&head) {
                self.arrange(&component);
                self.loops.push(start..self.order.len());
            } else {
                self.order.push(head);
            }
        }
    }

    /// The strongly connected components of `blocks`, in the order of the edges between them.
    /// A component's first block is its entry.
    fn components(&self, blocks: &[usize]) -> Vec<Vec<usize>> {
        let places: HashMap<usize, usize> = blocks.iter().copied().zip(0..).skip(1).collect();
        let inside = |&block: &usize| {
            let targets = self.edges[block].iter();
            targets.filter_map(|to| places.get(to).copied()).collect()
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
                    members.push(blocks[node]);
                    pending.extend(&sources[node]);
                }
            }
            components.extend((!members.is_empty()).then_some(members));
        }
        components
    }
}
