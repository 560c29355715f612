//! Moves a module's own variables into memory that the runtime allocates.
//!
//! Mesa's driver has no variables in global memory, not even constant ones. Lowering has each
//! function name such a variable only in an `OpCopyObject`. So the variable can become a number,
//! its address, and each of those copies a conversion to a pointer.

use std::collections::{HashMap, HashSet};

use super::Error;
use super::index::Index;
use super::instruction::{self, op};

const ALIGNMENT_DECORATION: u32 = 44;

/// The layout and the first contents of a module's variables in global memory, as one block.
#[derive(Debug, Default)]
pub struct Storage {
    /// The size of the block in bytes.
    pub size: u64,
    /// The alignment that the block needs.
    pub alignment: u64,
    /// The bytes that the block starts with. The rest of it is zero.
    pub contents: Vec<u8>,
    offsets: HashMap<u32, u64>,
    /// The type of 64-bit integers.
    address_type: u32,
}

impl Storage {
    /// Lays out the variables of `image`. It gives `None` if they cannot be moved, as in a module
    /// from an earlier version or from chipStar's SDK.
    pub fn of(image: &[u8]) -> Result<Option<Self>, Error> {
        let index = Index::new(instruction::split(image)?.1)?;
        let (mut alignments, mut copied) = (HashMap::new(), HashSet::new());
        let mut storage = Self::default();
        for instruction in instruction::split(image)?.1.flatten() {
            let word = |index| instruction.word(index);
            match instruction.opcode {
                op::DECORATE if word(1) == ALIGNMENT_DECORATION => {
                    alignments.insert(word(0), u64::from(word(2)));
                }
                op::TYPE_INT if word(1) == 64 => storage.address_type = word(0),
                op::COPY_OBJECT => _ = copied.insert(word(2)),
                _ => {}
            }
        }
        // Those with a value come first, so that `contents` holds few of the zeros.
        let mut variables = index.global_variables.clone();
        variables.sort_by_key(|variable| index.is_null(variable.word(3)));
        let are_movable = variables.iter().all(|variable| {
            let (id, alignment) = (variable.word(1), alignments.get(&variable.word(1)));
            let Some(ty) = index.types.pointee(variable.word(0)) else {
                return false;
            };
            let offset = storage.add(&index, ty, alignment.copied());
            storage.offsets.extend(offset.map(|offset| (id, offset)));
            let filled = offset.and_then(|at| storage.fill(&index, variable.word(3), at));
            filled.is_some() && copied.contains(&id) && storage.address_type != 0
        });
        Ok(are_movable.then_some(storage))
    }

    /// Makes room for a value of type `ty`, and returns its offset.
    fn add(&mut self, index: &Index<'_>, ty: u32, alignment: Option<u64>) -> Option<u64> {
        let (size, natural) = index.types.layout(ty)?;
        let alignment = natural.max(alignment.unwrap_or(1));
        let offset = self.size.checked_next_multiple_of(alignment)?;
        self.size = offset.checked_add(size.max(1))?;
        self.alignment = self.alignment.max(alignment);
        Some(offset)
    }

    /// Writes the constant `id` at `offset`. Constants must come in the order of their offsets.
    fn fill(&mut self, index: &Index<'_>, id: u32, offset: u64) -> Option<()> {
        if index.is_null(id) {
            return Some(());
        }
        let constant = index.constants.get(&id)?;
        let ty = constant.word(0);
        if constant.opcode == op::CONSTANT {
            let bytes = constant.words(2).flat_map(u32::to_le_bytes);
            self.contents.resize(offset.try_into().ok()?, 0);
            (self.contents).extend(bytes.take(index.types.layout(ty)?.0 as usize));
            return Some(());
        }
        let mut end = 0_u64;
        for member in constant.words(2) {
            let (size, alignment) = index.types.layout(index.constants.get(&member)?.word(0))?;
            let is_packed = index.packed.contains(&ty);
            let start = end.checked_next_multiple_of(if is_packed { 1 } else { alignment })?;
            self.fill(index, member, offset.checked_add(start)?)?;
            end = start.checked_add(size)?;
        }
        Some(())
    }

    /// Returns `image`, which this lays out, with its variables in the block at `address`.
    pub fn bind(&self, image: &[u8], address: u64) -> Result<Vec<u8>, Error> {
        let instructions = instruction::split(image)?.1;
        let mut bound = image[..instruction::HEADER_SIZE].to_vec();
        let is_moved = |id| self.offsets.contains_key(&id);
        let mut addresses = Vec::new();
        for instruction in instructions {
            let instruction = instruction?;
            let word = |index| instruction.word(index);
            match instruction.opcode {
                op::NAME | op::DECORATE if is_moved(word(0)) => {}
                op::VARIABLE if is_moved(word(1)) => {
                    let at = address + self.offsets[&word(1)];
                    let operands = [self.address_type, word(1), at as u32, (at >> 32) as u32];
                    instruction::write(op::CONSTANT, &operands, &mut addresses);
                }
                op::COPY_OBJECT if is_moved(word(2)) => {
                    let operands = [word(0), word(1), word(2)];
                    instruction::write(op::CONVERT_U_TO_PTR, &operands, &mut bound);
                }
                // The addresses wait until here, as their type may be declared after a variable.
                op::FUNCTION => {
                    bound.append(&mut addresses);
                    instruction.write(&mut bound);
                }
                _ => instruction.write(&mut bound),
            }
        }
        Ok(bound)
    }
}
