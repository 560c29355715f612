//! Splits a module into instructions.

use super::{Error, MAGIC};

/// The opcodes that the reader looks at, as the SPIR-V specification numbers them.
pub(super) mod op {
    pub(crate) const UNDEF: u16 = 1;
    pub(crate) const SOURCE_EXTENSION: u16 = 4;
    pub(crate) const NAME: u16 = 5;
    pub(crate) const EXTENSION: u16 = 10;
    pub(crate) const EXT_INST: u16 = 12;
    pub(crate) const ENTRY_POINT: u16 = 15;
    pub(crate) const EXECUTION_MODE: u16 = 16;
    pub(crate) const CAPABILITY: u16 = 17;
    pub(crate) const TYPE_BOOL: u16 = 20;
    pub(crate) const TYPE_INT: u16 = 21;
    pub(crate) const TYPE_FLOAT: u16 = 22;
    pub(crate) const TYPE_VECTOR: u16 = 23;
    pub(crate) const TYPE_ARRAY: u16 = 28;
    pub(crate) const TYPE_STRUCT: u16 = 30;
    pub(crate) const TYPE_POINTER: u16 = 32;
    pub(crate) const TYPE_FORWARD_POINTER: u16 = 39;
    pub(crate) const CONSTANT: u16 = 43;
    pub(crate) const CONSTANT_COMPOSITE: u16 = 44;
    pub(crate) const CONSTANT_NULL: u16 = 46;
    pub(crate) const SPEC_CONSTANT_OP: u16 = 52;
    pub(crate) const FUNCTION: u16 = 54;
    pub(crate) const FUNCTION_PARAMETER: u16 = 55;
    pub(crate) const FUNCTION_END: u16 = 56;
    pub(crate) const FUNCTION_CALL: u16 = 57;
    pub(crate) const VARIABLE: u16 = 59;
    pub(crate) const LOAD: u16 = 61;
    pub(crate) const STORE: u16 = 62;
    pub(crate) const COPY_MEMORY_SIZED: u16 = 64;
    pub(crate) const ACCESS_CHAIN: u16 = 65;
    pub(crate) const PTR_ACCESS_CHAIN: u16 = 67;
    pub(crate) const IN_BOUNDS_PTR_ACCESS_CHAIN: u16 = 70;
    pub(crate) const DECORATE: u16 = 71;
    pub(crate) const COMPOSITE_CONSTRUCT: u16 = 80;
    pub(crate) const COMPOSITE_INSERT: u16 = 82;
    pub(crate) const COPY_OBJECT: u16 = 83;
    pub(crate) const CONVERT_PTR_TO_U: u16 = 117;
    pub(crate) const CONVERT_U_TO_PTR: u16 = 120;
    pub(crate) const PTR_CAST_TO_GENERIC: u16 = 121;
    pub(crate) const BITCAST: u16 = 124;
    pub(crate) const SELECT: u16 = 169;
    pub(crate) const ATOMIC_LOAD: u16 = 227;
    pub(crate) const ATOMIC_STORE: u16 = 228;
    pub(crate) const ATOMIC_XOR: u16 = 242;
    pub(crate) const PHI: u16 = 245;
    pub(crate) const RETURN_VALUE: u16 = 254;
    pub(crate) const ATOMIC_F_MIN: u16 = 5614;
    pub(crate) const ATOMIC_F_MAX: u16 = 5615;
    pub(crate) const ATOMIC_F_ADD: u16 = 6035;
}

type Word = [u8; 4];

pub(super) const HEADER_SIZE: usize = 5 * size_of::<Word>();

#[derive(Clone, Copy)]
pub(super) struct Instruction<'a> {
    pub(super) opcode: u16,
    operands: &'a [Word],
}

/// The instructions that follow a header.
pub(super) struct Instructions<'a>(&'a [Word]);

/// Reads the header, and gives the version and the instructions.
pub(super) fn split(bytes: &[u8]) -> Result<((u8, u8), Instructions<'_>), Error> {
    let (words, spare) = bytes.as_chunks();
    match words {
        [magic, [_, minor, major, _], _, _, _, rest @ ..] if *magic == MAGIC.to_le_bytes() => {
            let whole = spare.is_empty().then_some(Instructions(rest));
            Ok(((*major, *minor), whole.ok_or(Error::Truncated)?))
        }
        _ => Err(Error::NotSpirv),
    }
}

/// Appends a new instruction to `module`.
pub(super) fn write(opcode: u16, operands: &[u32], module: &mut Vec<u8>) {
    let operands = &Vec::from_iter(operands.iter().map(|word| word.to_le_bytes()));
    Instruction { opcode, operands }.write(module);
}

impl<'a> Iterator for Instructions<'a> {
    type Item = Result<Instruction<'a>, Error>;

    fn next(&mut self) -> Option<Self::Item> {
        let [a, b, c, d] = *self.0.first()?;
        let length = usize::from(u16::from_le_bytes([c, d]));
        let Some([_, operands @ ..]) = self.0.split_off(..length) else {
            self.0 = &[];
            return Some(Err(Error::Truncated));
        };
        let opcode = u16::from_le_bytes([a, b]);
        Some(Ok(Instruction { opcode, operands }))
    }
}

impl<'a> Instruction<'a> {
    /// The operand at `index`, or zero, which is no ID, if there is none.
    pub(super) fn word(&self, index: usize) -> u32 {
        self.operands
            .get(index)
            .map_or(0, |&w| u32::from_le_bytes(w))
    }

    /// The operands from `start` on.
    pub(super) fn words(&self, start: usize) -> impl Iterator<Item = u32> + use<'a> {
        self.operands
            .iter()
            .skip(start)
            .map(|&w| u32::from_le_bytes(w))
    }

    /// The string that begins at the operand `start`.
    pub(super) fn string(&self, start: usize) -> String {
        let bytes = self
            .operands
            .get(start..)
            .unwrap_or_default()
            .as_flattened();
        let text = bytes.split(|&byte| byte == 0).next().unwrap_or_default();
        String::from_utf8_lossy(text).into_owned()
    }

    /// Appends the instruction to `module`.
    pub(super) fn write(&self, module: &mut Vec<u8>) {
        module.extend(self.opcode.to_le_bytes());
        module.extend((self.operands.len() as u16 + 1).to_le_bytes());
        module.extend(self.operands.as_flattened());
    }

    /// Likewise, with `text` in place of the string that begins at the operand `start`, which must
    /// be no shorter.
    pub(super) fn write_with_string(&self, start: usize, text: &str, module: &mut Vec<u8>) {
        let (before, rest) = self.operands.split_at(start.min(self.operands.len()));
        let after = rest
            .splitn(2, |word| word.contains(&0))
            .nth(1)
            .unwrap_or_default();
        let mut text = text.as_bytes().to_vec();
        text.resize(text.len() / 4 * 4 + 4, 0);
        let operands = &[before, text.as_chunks().0, after].concat();
        Instruction { operands, ..*self }.write(module);
    }

    /// The IDs among the operands that may name a function or a variable.
    pub(super) fn references(&self) -> impl Iterator<Item = u32> + use<'a> {
        let (start, count) = match self.opcode {
            op::STORE..=op::COPY_MEMORY_SIZED => (0, 2),
            op::ATOMIC_STORE => (0, 1),
            op::LOAD
            | op::ACCESS_CHAIN..=op::PTR_ACCESS_CHAIN
            | op::IN_BOUNDS_PTR_ACCESS_CHAIN
            | op::CONVERT_PTR_TO_U..=op::BITCAST
            | op::ATOMIC_LOAD..=op::ATOMIC_XOR
            | op::ATOMIC_F_MIN
            | op::ATOMIC_F_MAX
            | op::ATOMIC_F_ADD => (2, 1),
            op::FUNCTION_CALL | op::SELECT | op::PHI => (2, usize::MAX),
            op::SPEC_CONSTANT_OP => (3, 1),
            op::EXT_INST => (4, usize::MAX),
            _ => (0, 0),
        };
        self.words(start).take(count)
    }
}
