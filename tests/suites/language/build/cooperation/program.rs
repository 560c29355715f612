//! A program of cooperating threads, as data. All its numbers have 32 bits, and wrap.

/// How many variables `vN` each function has, and how many elements `own`.
pub(super) const VARIABLES: usize = 4;

pub(super) struct Program {
    pub(super) grid: u32,
    pub(super) block: [u32; 3],
    /// The kernel's argument.
    pub(super) n: u32,
    /// Whether it uses shared memory, which it then starts by clearing.
    pub(super) shares: bool,
    pub(super) helpers: Vec<Helper>,
    pub(super) body: Vec<Statement>,
}

/// A function that takes the variables by value, and returns `v0`.
pub(super) struct Helper {
    pub(super) is_inlined: bool,
    pub(super) body: Vec<Statement>,
}

#[derive(Clone)]
pub(super) enum Value {
    Constant(u32),
    Argument,
    BlockIndex,
    Warp,
    Lane,
    /// The thread's number in its block.
    Thread,
    ThreadIndex(usize),
    /// The counter of the enclosing loop at this depth.
    Counter(usize),
    Variable(usize),
    /// The thread's word of global memory.
    Mine,
    /// An element of the thread's array.
    Own(Box<Value>),
    /// Any thread's element of a shared tile.
    Tile(usize, Box<Value>),
    Binary(Operator, Box<[Value; 2]>),
}

#[derive(Clone, Copy)]
pub(super) enum Operator {
    Add,
    Multiply,
    Xor,
    And,
    /// By a constant that is not zero.
    Remainder,
    Less,
    Equal,
}

#[derive(Clone, Copy)]
pub(super) enum Shuffle {
    Index,
    Up,
    Down,
    Xor,
}

#[derive(Clone, Copy)]
pub(super) enum Repetition {
    For,
    While,
    DoWhile,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Jump {
    Break,
    Continue,
    Return,
}

pub(super) enum Statement {
    Assign(usize, Value),
    SetOwn {
        index: Value,
        value: Value,
    },
    /// Mixes a value into the thread's word of global memory.
    Output(Value),
    AddToGlobal(Value),
    AddToShared(Value),
    /// Reads what has been added to shared memory, between barriers.
    Total(usize),
    /// Writes the thread's element of a tile, between barriers.
    Publish(usize, Value),
    Barrier,
    Count(usize, Value),
    Ballot(usize, Value),
    Shuffle {
        to: usize,
        kind: Shuffle,
        value: Value,
        by: Value,
    },
    /// Lane 0 alone sets a variable, with a side effect, and the others take it from there.
    Broadcast(usize, Value),
    /// Lanes write to shared memory if `when` holds, and read each other's with no barrier.
    InStep {
        to: usize,
        is_volatile: bool,
        when: Value,
        value: Value,
        from: Value,
    },
    If(Value, Vec<Statement>, Vec<Statement>),
    Repeat(Repetition, Value, Vec<Statement>),
    JumpIf(Jump, Value),
    Call(usize, usize),
}

impl Program {
    pub(super) fn threads(&self) -> u32 {
        self.block.iter().product()
    }
}
