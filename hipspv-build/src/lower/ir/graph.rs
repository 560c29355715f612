//! Questions about a function's control flow.

use std::collections::HashSet;

use spirv::Op;

use super::{Function, postorder};

/// The control flow between blocks, by position, with one more node that all returns lead to.
pub(crate) struct Graph {
    pub successors: Vec<Vec<usize>>,
    pub predecessors: Vec<Vec<usize>>,
    pub exit: usize,
}

impl Graph {
    pub(crate) fn new(function: &Function) -> Self {
        let exit = function.blocks.len();
        let mut successors = function.edges();
        for (block, edges) in function.blocks.iter().zip(&mut successors) {
            edges.extend((block.terminator().op == Op::Return).then_some(exit));
        }
        successors.push(Vec::new());
        let mut predecessors = vec![Vec::new(); exit + 1];
        for (from, edges) in successors.iter().enumerate() {
            edges.iter().for_each(|&to| predecessors[to].push(from));
        }
        Self {
            successors,
            predecessors,
            exit,
        }
    }

    /// For each node, whether it is one of `goals` or leads to one.
    pub(crate) fn reaching(&self, goals: impl IntoIterator<Item = usize>) -> Vec<bool> {
        let mut reaches = vec![false; self.exit + 1];
        let mut pending: Vec<usize> = goals.into_iter().collect();
        while let Some(node) = pending.pop() {
            if !std::mem::replace(&mut reaches[node], true) {
                pending.extend(&self.predecessors[node]);
            }
        }
        reaches
    }

    /// For each node that can return, the first that all its paths meet in again
    /// (Cooper, Harvey and Kennedy's dominator algorithm, on the reversed graph).
    pub(crate) fn joins(&self) -> Vec<Option<usize>> {
        let order = postorder(&self.predecessors, self.exit);
        let mut rank = vec![0; self.exit + 1];
        order
            .iter()
            .enumerate()
            .for_each(|(position, &node)| rank[node] = position);
        let mut joins = vec![None; self.exit + 1];
        joins[self.exit] = Some(self.exit);
        let mut changed = true;
        while std::mem::take(&mut changed) {
            for &node in order.iter().rev().skip(1) {
                let known = self.successors[node]
                    .iter()
                    .copied()
                    .filter(|&it| joins[it].is_some());
                let join = known.reduce(|mut left, mut right| {
                    while left != right {
                        let lower = if rank[left] < rank[right] {
                            &mut left
                        } else {
                            &mut right
                        };
                        *lower = joins[*lower].unwrap_or(self.exit);
                    }
                    left
                });
                changed |= std::mem::replace(&mut joins[node], join) != join;
            }
        }
        joins
    }

    /// The nodes after `branch`, up to and including `join`.
    pub(crate) fn region(&self, branch: usize, join: Option<usize>) -> HashSet<usize> {
        let mut region = HashSet::new();
        let mut pending = self.successors[branch].clone();
        while let Some(node) = pending.pop() {
            if node != self.exit && region.insert(node) && Some(node) != join {
                pending.extend(&self.successors[node]);
            }
        }
        region
    }
}
