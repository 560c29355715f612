//! Picks a program at random.

use super::program::*;
use crate::generator::Random;

const BLOCKS: [[u32; 3]; 14] = [
    [64, 1, 1],
    [32, 1, 1],
    [96, 1, 1],
    [128, 1, 1],
    [1, 1, 1],
    [7, 1, 1],
    [33, 1, 1],
    [100, 1, 1],
    [16, 4, 1],
    [5, 9, 1],
    [48, 2, 1],
    [8, 4, 3],
    [3, 5, 7],
    [1, 2, 19],
];

/// The threads that agree on a value, or come to a statement together.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Group {
    Block,
    Warp,
    Thread,
}

/// What is known at the statement that is being picked.
#[derive(Clone)]
struct Scope {
    together: Group,
    /// Who may take a jump out of each enclosing loop while others do not.
    loops: Vec<Group>,
    /// The same, for a return.
    function: Group,
    /// Whether other lanes of the warp may be in the other side of an `if`, before or after these.
    has_rival: bool,
    depth: usize,
}

struct Chooser {
    random: Random,
    shares: bool,
    has_warps: bool,
    helpers: Vec<Helper>,
}

pub(super) fn program(seed: u64) -> Program {
    let mut random = Random(!seed);
    let mut chooser = Chooser {
        shares: !random.one_in(8),
        has_warps: !random.one_in(3),
        helpers: Vec::new(),
        random,
    };
    let scope = Scope {
        together: Group::Block,
        loops: Vec::new(),
        function: Group::Thread,
        has_rival: false,
        depth: 3,
    };
    Program {
        body: chooser.statements(&scope, 6),
        grid: 1 + chooser.random.below(2) as u32,
        block: chooser.random.pick(&BLOCKS),
        n: chooser.random.below(7) as u32,
        shares: chooser.shares,
        helpers: chooser.helpers,
    }
}

fn binary(operator: Operator, left: Value, right: Value) -> Value {
    Value::Binary(operator, Box::new([left, right]))
}

fn below(value: Value, end: u32) -> Value {
    binary(Operator::Remainder, value, Value::Constant(end))
}

impl Chooser {
    fn statements(&mut self, scope: &Scope, most: usize) -> Vec<Statement> {
        let count = most.div_ceil(2) + self.random.below(most / 2 + 1);
        (0..count).map(|_| self.statement(scope)).collect()
    }

    fn statement(&mut self, scope: &Scope) -> Statement {
        loop {
            if let Some(statement) = self.attempt(scope) {
                return statement;
            }
        }
    }

    /// Any statement, unless the one that comes up cannot stand here.
    fn attempt(&mut self, scope: &Scope) -> Option<Statement> {
        let can_meet = self.shares && scope.together == Group::Block;
        let to = self.random.below(VARIABLES);
        let [value, other] = [2, 1].map(|depth| self.value(scope, Group::Thread, depth));
        let condition = self.condition(scope, Group::Thread);
        Some(match self.random.below(32) {
            0 | 1 => Statement::Assign(to, value),
            2 => Statement::SetOwn {
                index: other,
                value,
            },
            3 | 4 => Statement::Output(value),
            5 => Statement::AddToGlobal(value),
            6 if self.shares => Statement::AddToShared(value),
            7 if can_meet => Statement::Total(to),
            8..13 if can_meet => Statement::Publish(self.random.below(2), value),
            13 if can_meet => Statement::Barrier,
            14 if can_meet => Statement::Count(to, condition),
            15 if self.has_warps => Statement::Ballot(to, condition),
            16 | 17 if self.has_warps => Statement::Shuffle {
                to,
                kind: self
                    .random
                    .pick(&[Shuffle::Index, Shuffle::Up, Shuffle::Down, Shuffle::Xor]),
                value,
                by: below(other, 32),
            },
            18 if self.has_warps => Statement::Broadcast(to, value),
            19 | 20 if self.has_warps && self.shares && !scope.has_rival => Statement::InStep {
                to,
                is_volatile: self.random.one_in(2),
                when: self.random.pick(&[condition, Value::Constant(1)]),
                value,
                from: other,
            },
            21..24 => return self.jump(scope),
            24..32 if scope.depth > 0 => self.nested(scope, to),
            _ => return None,
        })
    }

    fn jump(&mut self, scope: &Scope) -> Option<Statement> {
        let jump = self
            .random
            .pick(&[Jump::Break, Jump::Continue, Jump::Return]);
        let group = match jump {
            Jump::Return if self.random.one_in(2) => scope.function,
            Jump::Return => return None,
            _ => *scope.loops.last()?,
        };
        (scope.together <= group).then(|| Statement::JumpIf(jump, self.condition(scope, group)))
    }

    fn nested(&mut self, scope: &Scope, to: usize) -> Statement {
        let group = self
            .random
            .pick(&[Group::Block, Group::Block, Group::Warp, Group::Thread]);
        let mut inner = Scope {
            together: if group > scope.together {
                group
            } else {
                scope.together
            },
            depth: scope.depth - 1,
            ..scope.clone()
        };
        match self.random.below(8) {
            0..3 => {
                let has_else = self.random.one_in(2);
                inner.has_rival |= has_else && group == Group::Thread;
                let then = self.statements(&inner, 3);
                let otherwise = self.statements(&inner, usize::from(has_else) * 2);
                Statement::If(self.condition(scope, group), then, otherwise)
            }
            3..7 => {
                let turns = below(self.value(scope, group, 1), 4);
                let turns = binary(
                    Operator::Add,
                    turns,
                    Value::Constant(self.random.below(2) as u32),
                );
                let style =
                    self.random
                        .pick(&[Repetition::For, Repetition::While, Repetition::DoWhile]);
                inner.loops.push(inner.together);
                let mut body = self.statements(&inner, 4);
                if self.random.one_in(4) {
                    body.insert(0, self.for_first_thread(&inner));
                    body.push(self.for_first_thread(&inner));
                }
                Statement::Repeat(style, turns, body)
            }
            _ => {
                (inner.loops, inner.function) = (Vec::new(), inner.together);
                let helper = Helper {
                    is_inlined: self.random.one_in(2),
                    body: self.statements(&inner, 4),
                };
                self.helpers.push(helper);
                Statement::Call(to, self.helpers.len() - 1)
            }
        }
    }

    /// At both ends of a loop, this tempts the optimiser to split it.
    fn for_first_thread(&mut self, scope: &Scope) -> Statement {
        let is_first = binary(Operator::Equal, Value::Thread, Value::Constant(0));
        let work = Statement::AddToGlobal(self.value(scope, Group::Thread, 1));
        Statement::If(is_first, vec![work], Vec::new())
    }

    fn condition(&mut self, scope: &Scope, group: Group) -> Value {
        let value = self.value(scope, group, 1);
        let small = Value::Constant(self.random.below(3) as u32);
        match self.random.below(4) {
            0 if group == Group::Thread => {
                let bound = Value::Constant(self.random.below(40) as u32);
                binary(
                    Operator::Less,
                    self.random.pick(&[Value::Thread, Value::Lane]),
                    bound,
                )
            }
            1 => binary(Operator::Less, small, below(value, 5)),
            _ => binary(Operator::Equal, below(value, 3), small),
        }
    }

    /// A value that all the threads of a `group` agree on.
    fn value(&mut self, scope: &Scope, group: Group, depth: usize) -> Value {
        if depth > 0 && !self.random.one_in(3) {
            let [left, right] = [(); 2].map(|()| self.value(scope, group, depth - 1));
            use Operator::*;
            return match self.random.below(8) {
                0 if group == Group::Thread => Value::Own(Box::new(left)),
                1..4 if self.shares => Value::Tile(self.random.below(2), Box::new(left)),
                _ => binary(
                    self.random.pick(&[Add, Add, Multiply, Xor, And]),
                    left,
                    right,
                ),
            };
        }
        let mut choices = vec![
            Value::Constant(self.random.below(100) as u32),
            Value::Argument,
            Value::BlockIndex,
        ];
        let counters = (0..scope.loops.len()).map(Value::Counter);
        choices.extend(counters.clone().chain(counters));
        if group >= Group::Warp {
            choices.extend([Value::Warp, Value::Warp]);
        }
        if group == Group::Thread {
            choices.extend([Value::Thread, Value::Lane, Value::Mine]);
            choices.push(Value::ThreadIndex(self.random.below(3)));
            choices.extend((0..2 * VARIABLES).map(|index| Value::Variable(index / 2)));
        }
        self.random.pick(&choices)
    }
}
