//! Runs a program as an ideal GPU would: all the threads of a block do each statement together.

use std::num::Wrapping;

use super::program::*;

type Word = Wrapping<u32>;

/// The numbers of the threads that do a statement.
type Threads = Vec<usize>;

/// The variables of one thread in one call.
#[derive(Clone, Default)]
struct Frame {
    variables: [Word; VARIABLES],
    own: [Word; VARIABLES],
}

/// One call, and the threads that have jumped in it.
#[derive(Default)]
struct Call {
    frames: Vec<Frame>,
    counters: Vec<u32>,
    broken: Threads,
    continued: Threads,
}

struct Block<'a> {
    program: &'a Program,
    index: u32,
    tiles: [Vec<Word>; 2],
    lanes: Vec<Word>,
    sum: Word,
    /// The first word of global memory, and each thread's own.
    total: Word,
    outputs: Vec<Word>,
}

/// What the program leaves in global memory.
pub(super) fn run(program: &Program) -> Vec<u32> {
    let threads = program.threads();
    let mut memory = vec![Wrapping(0)];
    for index in 0..program.grid {
        let times = |factor| (0..threads).map(|t| Wrapping(t * factor)).collect();
        let mut block = Block {
            program,
            index,
            tiles: [times(1), times(3)],
            lanes: times(0),
            sum: Wrapping(0),
            total: Wrapping(0),
            outputs: times(0),
        };
        let frame = |t| Frame {
            variables: [t, t * t + program.n, t ^ 21, index + 1].map(Wrapping),
            ..Frame::default()
        };
        let mut call = Call {
            frames: (0..threads).map(frame).collect(),
            ..Call::default()
        };
        block.statements(&mut call, &program.body, (0..threads as usize).collect());
        memory[0] += block.total;
        memory.extend(
            block
                .outputs
                .iter()
                .zip(&call.frames)
                .map(|(output, frame)| {
                    let weights = [1, 3, 5, 7].map(Wrapping);
                    output
                        + (frame.variables.iter().zip(weights))
                            .map(|(v, weight)| v * weight)
                            .sum::<Word>()
                }),
        );
    }
    memory.into_iter().map(|word| word.0).collect()
}

impl Block<'_> {
    /// Returns the threads that come to the end.
    fn statements(
        &mut self,
        call: &mut Call,
        statements: &[Statement],
        active: Threads,
    ) -> Threads {
        (statements.iter()).fold(active, |active, it| self.control(call, it, active))
    }

    fn control(&mut self, call: &mut Call, statement: &Statement, mut active: Threads) -> Threads {
        match statement {
            Statement::If(condition, then, otherwise) => {
                let (yes, no) = self.divide(call, condition, active);
                [
                    self.statements(call, then, yes),
                    self.statements(call, otherwise, no),
                ]
                .concat()
            }
            Statement::JumpIf(jump, condition) => {
                let (jumping, rest) = self.divide(call, condition, active);
                match jump {
                    Jump::Break => call.broken.extend(jumping),
                    Jump::Continue => call.continued.extend(jumping),
                    Jump::Return => {}
                }
                rest
            }
            Statement::Repeat(style, turns, body) => {
                let least = u32::from(matches!(style, Repetition::DoWhile));
                let turns = self.values(call, turns);
                let outer = [&mut call.broken, &mut call.continued].map(std::mem::take);
                for turn in 0.. {
                    call.broken
                        .extend(active.extract_if(.., |t| turn >= turns[*t].0.max(least)));
                    if active.is_empty() {
                        break;
                    }
                    call.counters.push(turn);
                    active = self.statements(call, body, active);
                    active.append(&mut call.continued);
                    call.counters.pop();
                }
                let after = std::mem::take(&mut call.broken);
                [call.broken, call.continued] = outer;
                after
            }
            _ => {
                self.act(call, statement, &active);
                active
            }
        }
    }

    /// Does a statement after which the same threads go on.
    fn act(&mut self, call: &mut Call, statement: &Statement, active: &Threads) {
        let each = active.iter().copied();
        let add = |call: &mut Call, to: usize, amount: &dyn Fn(usize) -> Word| {
            each.clone()
                .for_each(|t| call.frames[t].variables[to] += amount(t));
        };
        let if_active = |values: &[Word], t: usize| {
            if active.contains(&t) {
                values[t]
            } else {
                Wrapping(0)
            }
        };
        let total = |values: Vec<Word>| each.clone().map(|t| values[t]).sum::<Word>();
        match statement {
            Statement::Assign(to, value) => {
                let values = self.values(call, value);
                each.for_each(|t| call.frames[t].variables[*to] = values[t]);
            }
            Statement::SetOwn { index, value } => {
                let [indices, values] = [index, value].map(|it| self.values(call, it));
                each.for_each(|t| {
                    call.frames[t].own[indices[t].0 as usize % VARIABLES] = values[t]
                });
            }
            Statement::Output(value) => {
                let values = self.values(call, value);
                each.for_each(|t| self.outputs[t] = self.outputs[t] * Wrapping(31) + values[t]);
            }
            Statement::AddToGlobal(value) => self.total += total(self.values(call, value)),
            Statement::AddToShared(value) => self.sum += total(self.values(call, value)),
            Statement::Total(to) => add(call, *to, &|_| self.sum),
            Statement::Publish(tile, value) => {
                let values = self.values(call, value);
                each.for_each(|t| self.tiles[*tile][t] = values[t]);
            }
            Statement::Count(to, condition) => {
                let count = total(self.values(call, condition));
                add(call, *to, &|_| count);
            }
            Statement::Ballot(to, condition) => {
                let votes = self.values(call, condition);
                for t in each {
                    let bits = (0..32).map(|lane| if_active(&votes, t / 32 * 32 + lane) << lane);
                    call.frames[t].variables[*to] ^= bits.sum::<Word>();
                }
            }
            Statement::Shuffle {
                to,
                kind,
                value,
                by,
            } => {
                let [values, by] = [value, by].map(|it| self.values(call, it));
                add(call, *to, &|t| {
                    let (lane, by) = (t % 32, by[t].0 as usize);
                    let source = match kind {
                        Shuffle::Index => Some(by),
                        Shuffle::Up => lane.checked_sub(by),
                        Shuffle::Down => Some(lane + by).filter(|&it| it < 32),
                        Shuffle::Xor => Some(lane ^ by),
                    };
                    if_active(&values, t - lane + source.unwrap_or(lane))
                });
            }
            Statement::Broadcast(to, value) => {
                let values = self.values(call, value);
                self.total += each.clone().filter(|t| t % 32 == 0).count() as u32;
                add(call, *to, &|t| if_active(&values, t / 32 * 32));
            }
            Statement::InStep {
                to,
                when,
                value,
                from,
                ..
            } => {
                let [when, values, from] = [when, value, from].map(|it| self.values(call, it));
                (each.clone().filter(|&t| when[t].0 != 0)).for_each(|t| self.lanes[t] = values[t]);
                add(call, *to, &|t| {
                    let warp = self.lanes.chunks(32).nth(t / 32).unwrap();
                    warp[from[t].0 as usize % warp.len()]
                });
            }
            Statement::Call(to, helper) => {
                let copy = |frame: &Frame| Frame {
                    own: Default::default(),
                    ..*frame
                };
                let mut inner = Call {
                    frames: call.frames.iter().map(copy).collect(),
                    ..Call::default()
                };
                self.statements(
                    &mut inner,
                    &self.program.helpers[*helper].body,
                    active.clone(),
                );
                add(call, *to, &|t| inner.frames[t].variables[0]);
            }
            Statement::Barrier
            | Statement::If(..)
            | Statement::Repeat(..)
            | Statement::JumpIf(..) => {}
        }
    }

    /// The threads for which `condition` holds, and the others.
    fn divide(&self, call: &Call, condition: &Value, active: Threads) -> (Threads, Threads) {
        let values = self.values(call, condition);
        active.into_iter().partition(|&t| values[t].0 != 0)
    }

    /// What `value` is for each thread of the block.
    fn values(&self, call: &Call, value: &Value) -> Vec<Word> {
        (0..call.frames.len())
            .map(|t| self.value(call, value, t))
            .collect()
    }

    fn value(&self, call: &Call, value: &Value, t: usize) -> Word {
        let (frame, thread, block) = (&call.frames[t], t as u32, self.program.block);
        let element =
            |array: &[Word], index| array[self.value(call, index, t).0 as usize % array.len()];
        match value {
            Value::Constant(number) => Wrapping(*number),
            Value::Argument => Wrapping(self.program.n),
            Value::BlockIndex => Wrapping(self.index),
            Value::Warp => Wrapping(thread / 32),
            Value::Lane => Wrapping(thread % 32),
            Value::Thread => Wrapping(thread),
            Value::ThreadIndex(axis) => {
                Wrapping(thread / block[..*axis].iter().product::<u32>() % block[*axis])
            }
            Value::Counter(depth) => Wrapping(call.counters[*depth]),
            Value::Variable(index) => frame.variables[*index],
            Value::Mine => self.outputs[t],
            Value::Own(index) => element(&frame.own, index),
            Value::Tile(tile, index) => element(&self.tiles[*tile], index),
            Value::Binary(operator, operands) => {
                let [left, right] = operands.each_ref().map(|it| self.value(call, it, t));
                match operator {
                    Operator::Add => left + right,
                    Operator::Multiply => left * right,
                    Operator::Xor => left ^ right,
                    Operator::And => left & right,
                    Operator::Remainder => left % right,
                    Operator::Less => Wrapping((left < right).into()),
                    Operator::Equal => Wrapping((left == right).into()),
                }
            }
        }
    }
}
