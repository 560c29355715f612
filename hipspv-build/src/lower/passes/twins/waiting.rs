//! Finds the loops in which a thread may be waiting for another.

use std::collections::{BTreeSet, HashMap, HashSet};

use spirv::Op;

use super::cuts::Cut;
use super::origins::{Origins, PRIVATE};
use crate::lower::ir::{Block, Function, Globals, Id, Instruction, Loop};
use crate::lower::passes::divergence::Divergence;

/// The loops of a function that look at what other threads write.
#[derive(Default)]
pub(super) struct Loops {
    /// The loops that only repeat a compare-and-swap until it succeeds, and so end unaided.
    pub retries: Vec<Loop>,
    /// The others, by the labels of their heads, and the cut that each must end in.
    pub waiting: HashMap<Id, Cut>,
}

/// Whether `instruction` may be how a thread looks for news from another.
pub(super) fn is_poll(instruction: &Instruction) -> bool {
    instruction.op == Op::MemoryBarrier
        || instruction.id != 0 && (instruction.is_atomic() || instruction.is_volatile())
}

impl Loops {
    /// Sorts the blocks, and looks at each loop. `polling` are the functions that poll.
    pub(super) fn of(
        globals: &Globals,
        function: &mut Function,
        origins: &Origins,
        polling: &BTreeSet<Id>,
    ) -> Self {
        let mut loops = Self::default();
        let ranges = function.sort_into_loops();
        let mut in_retry = HashSet::new();
        let mut divergence = None;
        for range in ranges {
            let blocks = &function.blocks[range.clone()];
            let has_fence = instructions(blocks).any(|it| it.op == Op::MemoryBarrier);
            let polls: Vec<&Instruction> = instructions(blocks)
                .filter(|it| match it.op {
                    Op::Load if origins.get(it.args[0]) == PRIVATE => false,
                    Op::Load => has_fence || it.is_volatile(),
                    Op::FunctionCall => polling.contains(&it.args[0]),
                    _ => it.id != 0 && it.is_atomic(),
                })
                .collect();
            if polls.is_empty() {
                continue;
            }
            let news = news(blocks, &polls, &in_retry);
            if is_retry(blocks, &polls, &news) {
                in_retry.extend(blocks.iter().map(|block| block.label));
                loops.retries.push(range);
                continue;
            }

            // What goes into memory may come back out of it, and decide a branch then.
            let acts_on_news = |it: &Instruction| match it.op {
                Op::FunctionCall if news.contains(&it.id) => true,
                Op::Store | Op::BranchConditional | Op::Switch => {
                    it.operands().any(|id| news.contains(&id))
                }
                _ => false,
            };
            let own = blocks.iter().filter(|it| !in_retry.contains(&it.label));
            if !own.flat_map(|block| &block.body).any(acts_on_news) {
                continue;
            }
            let varying = &divergence
                .get_or_insert_with(|| Divergence::of(globals, function))
                .varying;
            let is_lock = !instructions(blocks).any(|it| does_work(globals, it, origins))
                && exit_conditions(blocks).any(|id| news.contains(&id) && varying.contains(&id));
            let cut = if is_lock {
                Cut::YieldToLanes
            } else {
                Cut::Yield
            };
            loops.waiting.insert(blocks[0].label, cut);
        }
        loops
    }
}

fn instructions(blocks: &[Block]) -> impl Iterator<Item = &Instruction> {
    blocks.iter().flat_map(|block| &block.body)
}

/// The values in a loop that depend on what `polls` find.
fn news(blocks: &[Block], polls: &[&Instruction], in_retry: &HashSet<Id>) -> HashSet<Id> {
    let mut news: HashSet<Id> = polls.iter().map(|it| it.id).collect();
    let mut known = 0;
    while std::mem::replace(&mut known, news.len()) != news.len() {
        let mut has_branched = false;
        for block in blocks {
            for it in &block.body {
                let is_news = it.operands().any(|id| news.contains(&id));
                if it.id != 0 && (is_news || has_branched && it.op == Op::Phi) {
                    news.insert(it.id);
                }
            }
            has_branched |= !in_retry.contains(&block.label)
                && (block.terminator().operands()).any(|id| news.contains(&id));
        }
    }
    news
}

/// Whether the loop's only poll is a compare-and-swap that expects what it last found.
fn is_retry(blocks: &[Block], polls: &[&Instruction], news: &HashSet<Id>) -> bool {
    let [exchange] = polls else {
        return false;
    };
    let (Op::AtomicCompareExchange | Op::AtomicCompareExchangeWeak, &[.., mut expected]) =
        (exchange.op, &exchange.args[..])
    else {
        return false;
    };
    while let Some(cast) = instructions(blocks).find(|it| it.id == expected && it.op == Op::Bitcast)
    {
        expected = cast.args[0];
    }
    let is_carried = |it: &Instruction| it.id == expected && it.op == Op::Phi;
    news.contains(&expected) && blocks[0].body.iter().any(is_carried)
}

/// Whether other threads can tell that `instruction` has run, apart from an atomic operation.
fn does_work(globals: &Globals, instruction: &Instruction, origins: &Origins) -> bool {
    instruction.op == Op::Store && origins.get(instruction.args[0]) != PRIVATE
        || Cut::at(globals, instruction).is_some()
}

/// The values that decide whether a thread leaves the loop.
fn exit_conditions(blocks: &[Block]) -> impl Iterator<Item = Id> {
    let labels: HashSet<Id> = blocks.iter().map(|block| block.label).collect();
    let exits = (blocks.iter()).filter(move |it| it.successors().any(|to| !labels.contains(&to)));
    exits.map(|block| block.terminator().args[0])
}
