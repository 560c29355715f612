//! Sizes, alignments and offsets, as LLVM's data layout for `spirv64` gives them.

use spirv::{Decoration, Op};

use super::{Globals, Id};

impl Globals {
    /// The distance between array elements of type `ty`.
    pub(crate) fn size_of(&self, ty: Id) -> u64 {
        self.layout(ty).0
    }

    pub(crate) fn alignment_of(&self, ty: Id) -> u64 {
        self.layout(ty).1
    }

    /// The alignment of what `pointer` points to: the stated one, or else its type's.
    pub(crate) fn alignment_at(&self, pointer: Id) -> u64 {
        match self.decorated(pointer, Decoration::Alignment).next() {
            Some(args) => u64::from(args[0]),
            None => self.alignment_of(self.pointee_of(pointer)),
        }
    }

    /// The offsets of the first `count` members of a struct, array or vector.
    pub(crate) fn offsets(&self, ty: Id, count: usize) -> Vec<u64> {
        if let Some(members) = self.args_of(ty, Op::TypeStruct) {
            return self.struct_layout(ty, members).0;
        }
        let stride = self
            .get(ty)
            .map_or(0, |sequence| self.size_of(sequence.args[0]));
        (0..count as u64).map(|index| index * stride).collect()
    }

    fn layout(&self, ty: Id) -> (u64, u64) {
        let Some(definition) = self.get(ty) else {
            return (0, 1);
        };
        let args = &definition.args[..];
        let size = match definition.op {
            Op::TypeInt | Op::TypeFloat => u64::from(args[0].div_ceil(8).next_power_of_two()),
            Op::TypeVector => (self.size_of(args[0]) * u64::from(args[1])).next_power_of_two(),
            Op::TypePointer => 8,
            Op::TypeArray => {
                let (stride, alignment) = self.layout(args[0]);
                return (stride * self.int_value(args[1]).unwrap_or(0), alignment);
            }
            Op::TypeStruct => {
                let (_, size, alignment) = self.struct_layout(ty, args);
                return (size, alignment);
            }
            _ => 1,
        };
        (size, size)
    }

    /// Member offsets, size and alignment.
    fn struct_layout(&self, ty: Id, members: &[Id]) -> (Vec<u64>, u64, u64) {
        let packed = self.has(ty, Decoration::CPacked);
        let (mut offsets, mut end, mut strictest) = (Vec::new(), 0_u64, 1);
        for &member in members {
            let (size, alignment) = self.layout(member);
            let alignment = if packed { 1 } else { alignment };
            let offset = end.next_multiple_of(alignment);
            offsets.push(offset);
            end = offset + size;
            strictest = strictest.max(alignment);
        }
        (offsets, end.next_multiple_of(strictest), strictest)
    }
}
