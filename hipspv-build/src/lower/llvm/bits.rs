//! Moves runs of bits between values, by way of 64-bit words.

use super::editor::Editor;
use super::instruction::Operand;
use super::types;

pub(super) const WORD: &str = "i64";

/// The bits of a number or pointer, as an integer of the type `ty`, which is no narrower.
pub(super) fn to_integer(editor: &mut Editor, value: &Operand, ty: &str) -> Operand {
    let opcode = if value.ty.starts_with("ptr") {
        "ptrtoint"
    } else {
        "bitcast"
    };
    let integer = editor.cast(opcode, value, &format!("i{}", types::bits(&value.ty)));
    editor.cast("zext", &integer, ty)
}

/// The number or pointer that has the low bits of `integer`.
pub(super) fn from_integer(editor: &mut Editor, integer: &Operand, ty: &str) -> Operand {
    let opcode = if ty.starts_with("ptr") {
        "inttoptr"
    } else {
        "bitcast"
    };
    let low = editor.cast("trunc", integer, &format!("i{}", types::bits(ty)));
    editor.cast(opcode, &low, ty)
}

/// A row of bits, lowest first, in words that each hold `size` of them and are otherwise zero.
pub(super) struct Row {
    words: Vec<Operand>,
    size: usize,
}

impl Row {
    /// The bits of `parts`, which have one type.
    pub(super) fn new(editor: &mut Editor, parts: &[Operand]) -> Self {
        let words = parts.iter().map(|it| to_integer(editor, it, WORD));
        Self {
            words: words.collect(),
            size: types::bits(&parts[0].ty),
        }
    }

    /// A word with `width` bits from `start` on. Those outside the row are zero.
    pub(super) fn field(&self, editor: &mut Editor, start: isize, width: usize) -> Operand {
        let mut field = None;
        for (index, word) in self.words.iter().enumerate() {
            let distance = (index * self.size) as isize - start;
            let placed = match distance {
                _ if distance >= width as isize || distance <= -(self.size as isize) => continue,
                0 => word.clone(),
                1.. => editor.binary("shl", word, distance),
                _ => editor.binary("lshr", word, -distance),
            };
            field = Some(match field {
                Some(lower) => editor.binary("or", &lower, placed.value),
                None => placed,
            });
        }
        match field {
            Some(field) if width < 64 => editor.binary("and", &field, (1_u64 << width) - 1),
            Some(field) => field,
            None => Operand::new(WORD, 0),
        }
    }
}
