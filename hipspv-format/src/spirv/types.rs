//! The sizes of types, by OpenCL C's rules.

use std::collections::HashMap;

use super::Parameter;
use super::instruction::{Instruction, op};

const WORKGROUP: u32 = 4;
pub(super) const CROSS_WORKGROUP: u32 = 5;
const FUNCTION: u32 = 7;

/// The types that have been declared so far, by ID. Sizes saturate.
#[derive(Default)]
pub(super) struct Types(HashMap<u32, Type>);

#[derive(Clone, Copy)]
struct Type {
    size: u64,
    alignment: u64,
    /// A pointer's storage class and pointee.
    pointer: Option<(u32, u32)>,
}

impl Types {
    /// Takes note of a type declaration. `length` gives the value of a constant.
    pub(super) fn declare(
        &mut self,
        instruction: Instruction<'_>,
        is_packed: bool,
        length: impl Fn(u32) -> Option<u64>,
    ) -> Option<()> {
        let word = |index| instruction.word(index);
        let natural = |size: u64| (size, size.max(1));
        let (size, alignment) = match instruction.opcode {
            op::TYPE_BOOL => natural(1),
            op::TYPE_INT | op::TYPE_FLOAT => natural(word(1).div_ceil(8).into()),
            op::TYPE_POINTER | op::TYPE_FORWARD_POINTER => natural(8),
            op::TYPE_VECTOR => {
                let count = u64::from(word(2)).next_power_of_two();
                natural(self.0.get(&word(1))?.size.saturating_mul(count))
            }
            op::TYPE_ARRAY => {
                let element = self.0.get(&word(1))?;
                (
                    element.size.saturating_mul(length(word(2))?),
                    element.alignment,
                )
            }
            op::TYPE_STRUCT => {
                let (mut size, mut alignment) = (0_u64, 1);
                for member in instruction.words(1) {
                    let member = self.0.get(&member)?;
                    let aligned_to = if is_packed { 1 } else { member.alignment };
                    size = size
                        .checked_next_multiple_of(aligned_to)?
                        .saturating_add(member.size);
                    alignment = alignment.max(aligned_to);
                }
                (size.checked_next_multiple_of(alignment)?, alignment)
            }
            _ => return None,
        };
        let pointer = (instruction.opcode == op::TYPE_POINTER).then(|| (word(1), word(2)));
        self.0.insert(
            word(0),
            Type {
                size,
                alignment,
                pointer,
            },
        );
        Some(())
    }

    /// The size and the alignment of a type.
    pub(super) fn layout(&self, id: u32) -> Option<(u64, u64)> {
        self.0.get(&id).map(|it| (it.size, it.alignment))
    }

    /// The storage class of a pointer type.
    pub(super) fn class(&self, id: u32) -> Option<u32> {
        Some(self.0.get(&id)?.pointer?.0)
    }

    /// The type that a pointer type points to.
    pub(super) fn pointee(&self, id: u32) -> Option<u32> {
        Some(self.0.get(&id)?.pointer?.1)
    }

    /// The size of what a pointer type points to, if that is in shared memory.
    pub(super) fn shared_size(&self, id: u32) -> Option<u64> {
        match self.0.get(&id)?.pointer? {
            (WORKGROUP, pointee) => Some(self.0.get(&pointee)?.size),
            _ => None,
        }
    }

    /// What a kernel's parameter of this type is.
    pub(super) fn parameter(&self, id: u32) -> Parameter {
        let value = |id| match self.0.get(&id) {
            Some(&Type { size, .. }) => Parameter::Value { size },
            None => Parameter::Opaque,
        };
        match self.0.get(&id).and_then(|found| found.pointer) {
            None => value(id),
            // A kernel can only have such a pointer for a struct that is passed by value.
            Some((FUNCTION, pointee)) => value(pointee),
            Some((WORKGROUP, _)) => Parameter::DynamicShared,
            Some(_) => Parameter::Pointer,
        }
    }
}
