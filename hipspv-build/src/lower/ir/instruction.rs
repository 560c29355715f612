//! One instruction, and which of its words name other instructions.

use std::collections::HashMap;

use spirv::{MemoryAccess, Op, OpenclStd100Op as Cl};

/// Names a value, type, block or function. Zero names nothing.
pub(crate) type Id = u32;

/// IDs to replace, and what replaces them.
pub(crate) type Substitution = HashMap<Id, Id>;

/// An instruction. `OpSwitch` differs from its binary form: every case value takes two words.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) struct Instruction {
    pub op: Op,
    pub ty: Id,
    pub id: Id,
    pub args: Vec<u32>,
}

impl Instruction {
    pub(crate) fn new(op: Op, ty: Id, id: Id, args: &[u32]) -> Self {
        Self {
            op,
            ty,
            id,
            args: args.to_vec(),
        }
    }

    /// The operands that are IDs.
    pub(crate) fn operands(&self) -> impl Iterator<Item = Id> {
        (0..self.args.len())
            .filter(|&index| self.is_id(index))
            .map(|index| self.args[index])
    }

    /// Passes each operand that is an ID through `replace`.
    pub(crate) fn map_operands(&mut self, mut replace: impl FnMut(Id) -> Id) {
        for index in 0..self.args.len() {
            if self.is_id(index) {
                self.args[index] = replace(self.args[index]);
            }
        }
    }

    pub(crate) fn substitute(&mut self, substitution: &Substitution) {
        self.map_operands(|id| substitution.get(&id).copied().unwrap_or(id));
    }

    /// The function that this instruction calls.
    pub(crate) fn callee(&self) -> Option<Id> {
        (self.op == Op::FunctionCall).then(|| self.args[0])
    }

    /// The function of OpenCL's library that this instruction calls. Arguments start at `args[2]`.
    pub(crate) fn library_call(&self) -> Option<Cl> {
        if self.op == Op::ExtInst {
            Cl::from_u32(self.args[1])
        } else {
            None
        }
    }

    /// Whether this is a `volatile` load or store.
    pub(crate) fn is_volatile(&self) -> bool {
        match (self.op, &self.args[..]) {
            (Op::Load, [_, access, ..]) | (Op::Store, [_, _, access, ..]) => {
                access & MemoryAccess::VOLATILE.bits() != 0
            }
            _ => false,
        }
    }

    /// Whether this is an atomic operation. Its first operand is then the address.
    pub(crate) fn is_atomic(&self) -> bool {
        (Op::AtomicLoad..=Op::AtomicXor).contains(&self.op)
    }

    fn is_id(&self, index: usize) -> bool {
        const REDUCTIONS: [(Op, Op); 2] = [
            (Op::GroupIAdd, Op::GroupSMax),
            (Op::GroupNonUniformIAdd, Op::GroupNonUniformLogicalXor),
        ];
        match self.op {
            Op::TypeInt | Op::TypeFloat | Op::TypeOpaque | Op::Constant => false,
            Op::ExtInstImport | Op::AsmTargetINTEL => false,
            Op::Load | Op::CompositeExtract | Op::GenericCastToPtrExplicit => index == 0,
            Op::TypeVector => index == 0,
            Op::Store | Op::CopyMemory | Op::CompositeInsert | Op::VectorShuffle => index < 2,
            Op::AsmINTEL => index < 2,
            Op::CopyMemorySized | Op::BranchConditional => index < 3,
            Op::TypePointer | Op::Variable | Op::SpecConstantOp | Op::Function => index > 0,
            Op::Switch => index < 2 || index % 3 == 1,
            Op::ExtInst => index != 1 && !(index + 1 == self.args.len() && self.ends_in_literal()),
            Op::GroupNonUniformBallotBitCount => index != 1,
            op => {
                index != 1
                    || !REDUCTIONS
                        .iter()
                        .any(|&(first, last)| first <= op && op <= last)
            }
        }
    }

    fn ends_in_literal(&self) -> bool {
        matches!(
            self.library_call(),
            Some(Cl::vloadn | Cl::vload_halfn | Cl::vloada_halfn)
                | Some(Cl::vstore_half_r | Cl::vstore_halfn_r | Cl::vstorea_halfn_r)
        )
    }
}

/// Decodes the string that `words` start with.
pub(crate) fn string_from(words: &[u32]) -> String {
    let bytes = words
        .iter()
        .flat_map(|word| word.to_le_bytes())
        .take_while(|&byte| byte != 0);
    String::from_utf8_lossy(&bytes.collect::<Vec<_>>()).into_owned()
}

/// Encodes a string operand.
pub(crate) fn string_words(text: &str) -> Vec<u32> {
    let mut bytes = text.as_bytes().to_vec();
    bytes.resize(text.len() / 4 * 4 + 4, 0);
    bytes
        .as_chunks()
        .0
        .iter()
        .copied()
        .map(u32::from_le_bytes)
        .collect()
}
