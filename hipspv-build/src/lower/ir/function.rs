//! Functions, their blocks, and the ways to change them.

use std::collections::{HashMap, HashSet};
use std::mem;

use spirv::Op;

use super::{Builder, Globals, Id, Instruction, Substitution};

/// A function. One without blocks is only declared.
#[derive(Clone)]
pub(crate) struct Function {
    pub id: Id,
    pub returns: Id,
    pub parameters: Vec<Id>,
    /// The `OpVariable`s that open the first block.
    pub locals: Vec<Instruction>,
    pub blocks: Vec<Block>,
}

/// A basic block.
#[derive(Clone)]
pub(crate) struct Block {
    pub label: Id,
    pub body: Vec<Instruction>,
}

impl Block {
    pub(crate) fn terminator(&self) -> &Instruction {
        self.body
            .last()
            .expect("a block ends in a branch or a return")
    }

    /// Where the block may branch to, once for each edge.
    pub(crate) fn successors(&self) -> impl Iterator<Item = Id> {
        let terminator = self.terminator();
        terminator
            .operands()
            .skip(usize::from(terminator.op != Op::Branch))
    }

    pub(crate) fn phis_mut(&mut self) -> impl Iterator<Item = &mut Instruction> {
        self.body.iter_mut().take_while(|it| it.op == Op::Phi)
    }
}

impl Function {
    pub(crate) fn instructions(&self) -> impl Iterator<Item = &Instruction> {
        self.blocks.iter().flat_map(|block| &block.body)
    }

    pub(crate) fn instructions_mut(&mut self) -> impl Iterator<Item = &mut Instruction> {
        self.blocks.iter_mut().flat_map(|block| &mut block.body)
    }

    /// The instruction behind each value that the body computes.
    pub(crate) fn definitions(&self) -> HashMap<Id, &Instruction> {
        self.instructions()
            .filter(|it| it.id != 0)
            .map(|it| (it.id, it))
            .collect()
    }

    /// Each block's successors, by their positions.
    pub(crate) fn edges(&self) -> Vec<Vec<usize>> {
        let labels = self.blocks.iter().map(|block| block.label);
        let positions: HashMap<Id, usize> = labels.zip(0..).collect();
        let edges = |block: &Block| block.successors().map(|label| positions[&label]).collect();
        self.blocks.iter().map(edges).collect()
    }

    /// Rebuilds the body: `replace` gets each instruction and writes what stands for it, which
    /// may span several blocks.
    pub(crate) fn rewrite(
        &mut self,
        globals: &mut Globals,
        mut replace: impl FnMut(&mut Builder<'_>, Instruction),
    ) {
        let mut heads = Vec::new();
        let mut tails = Substitution::new();
        for block in mem::take(&mut self.blocks) {
            let mut builder = Builder::new(globals, block.label);
            for instruction in block.body {
                replace(&mut builder, instruction);
            }
            if builder.label() != block.label {
                tails.insert(block.label, builder.label());
            }
            let (locals, blocks) = builder.finish();
            heads.push(self.blocks.len());
            self.locals.extend(locals);
            self.blocks.extend(blocks);
        }
        if !tails.is_empty() {
            for head in heads {
                self.blocks[head]
                    .phis_mut()
                    .for_each(|phi| phi.substitute(&tails));
            }
        }
    }

    /// Puts the straight-line code that `build` writes before the rest of the body.
    pub(crate) fn prepend<T>(
        &mut self,
        globals: &mut Globals,
        build: impl FnOnce(&mut Builder<'_>) -> T,
    ) -> T {
        let mut builder = Builder::new(globals, 0);
        let result = build(&mut builder);
        let (locals, blocks) = builder.finish();
        self.locals.extend(locals);
        self.blocks[0]
            .body
            .splice(..0, blocks.into_iter().flat_map(|block| block.body));
        result
    }

    /// Replaces each operand that `wanted` picks by a value that `compute` makes, once, on entry.
    pub(crate) fn compute_on_entry(
        &mut self,
        globals: &mut Globals,
        wanted: impl Fn(&Globals, Id) -> bool,
        mut compute: impl FnMut(&mut Builder<'_>, Id) -> Id,
    ) {
        let operands = self.instructions().flat_map(Instruction::operands);
        let mut found: Vec<Id> = operands.filter(|&id| wanted(globals, id)).collect();
        found.sort_unstable();
        found.dedup();
        if found.is_empty() {
            return;
        }
        let length = self.blocks[0].body.len();
        let substitution: Substitution = self.prepend(globals, |builder| {
            found.iter().map(|&id| (id, compute(builder, id))).collect()
        });
        let added = self.blocks[0].body.len() - length;
        self.instructions_mut()
            .skip(added)
            .for_each(|it| it.substitute(&substitution));
    }

    /// Drops unreachable blocks and puts the others in reverse postorder, so that each comes
    /// after those that dominate it.
    pub(crate) fn sort_blocks(&mut self) {
        if self.blocks.len() < 2 {
            return;
        }
        let order = postorder(&self.edges(), 0);
        let mut blocks: Vec<Option<Block>> = self.blocks.drain(..).map(Some).collect();
        self.blocks.extend(
            order
                .iter()
                .rev()
                .filter_map(|&position| blocks[position].take()),
        );
        if order.len() < blocks.len() {
            let gone: HashSet<Id> = blocks.iter().flatten().map(|block| block.label).collect();
            for phi in self.blocks.iter_mut().flat_map(Block::phis_mut) {
                let kept = phi.args.chunks(2).filter(|pair| !gone.contains(&pair[1]));
                phi.args = kept.flatten().copied().collect();
            }
        }
    }
}

/// The nodes that `root` reaches, each after its descendants.
pub(crate) fn postorder(edges: &[Vec<usize>], root: usize) -> Vec<usize> {
    let mut order = Vec::new();
    let mut seen = vec![false; edges.len()];
    seen[root] = true;
    let mut path = vec![(root, edges[root].iter().rev())];
    while let Some((node, rest)) = path.last_mut() {
        match rest.find(|&&next| !seen[next]) {
            Some(&next) => {
                seen[next] = true;
                path.push((next, edges[next].iter().rev()));
            }
            None => {
                order.push(*node);
                path.pop();
            }
        }
    }
    order
}
