//! Loads and stores, part by part.

use super::parts;
use crate::lower::llvm::bits::Row;
use crate::lower::llvm::editor::Editor;
use crate::lower::llvm::instruction::{Instruction, Operand};
use crate::lower::llvm::types;

/// Where a split value lies.
pub(super) struct Access<'a> {
    pub address: &'a Operand,
    pub alignment: usize,
    pub is_volatile: bool,
}

/// The number and type of the pieces that cover a `ty` in memory: its parts, or else its bytes.
pub(super) fn pieces(ty: &str) -> (usize, String) {
    let bits = parts::total_bits(ty);
    let fills_memory = |(count, part): &(usize, String)| {
        matches!(types::bits(part), 8 | 16 | 32 | 64) && count * types::bits(part) == bits
    };
    let parts = parts::of_type(ty).filter(fills_memory);
    parts.unwrap_or_else(|| (bits.div_ceil(8), "i8".to_owned()))
}

fn is_stored_as_parts(ty: &str) -> bool {
    parts::of_type(ty) == Some(pieces(ty))
}

/// The pieces of a constant.
pub(super) fn constant_pieces(constant: &Operand) -> Vec<Operand> {
    let parts = parts::of(constant);
    if is_stored_as_parts(&constant.ty) {
        return parts;
    }
    let mut bytes = vec![0_u8; pieces(&constant.ty).0];
    let size = types::bits(&parts[0].ty);
    for bit in 0..parts::total_bits(&constant.ty) {
        let part = &parts[bit / size].value;
        let number = part.parse().unwrap_or(i128::from(part == "true"));
        bytes[bit / 8] |= ((number >> (bit % size)) as u8 & 1) << (bit % 8);
    }
    bytes.iter().map(|byte| Operand::new("i8", byte)).collect()
}

impl<'a> Access<'a> {
    pub(super) fn of(it: &Instruction, address: &'a Operand) -> Self {
        Self {
            address,
            alignment: it.alignment(),
            is_volatile: it.has("volatile"),
        }
    }

    pub(super) fn load(&self, editor: &mut Editor, ty: &str) -> Vec<Operand> {
        let (count, piece) = pieces(ty);
        let load = |index| {
            let place = self.place(editor, &piece, index);
            editor.emit(&piece, format_args!("load {}{piece}, {place}", self.flag()))
        };
        let pieces: Vec<_> = (0..count).map(load).collect();
        if is_stored_as_parts(ty) {
            return pieces;
        }
        let row = Row::new(editor, &pieces);
        parts::from_row(editor, &row, 0, ty)
    }

    pub(super) fn store(&self, editor: &mut Editor, value: &Operand) {
        let (count, piece) = pieces(&value.ty);
        let pieces = match is_stored_as_parts(&value.ty) {
            true => parts::of(value),
            false => parts::bitcast(editor, value, &format!("<{count} x {piece}>")),
        };
        for (index, value) in pieces.iter().enumerate() {
            let place = self.place(editor, &piece, index);
            editor.effect(format_args!("store {}{value}, {place}", self.flag()));
        }
    }

    fn flag(&self) -> &'static str {
        if self.is_volatile { "volatile " } else { "" }
    }

    /// The address and alignment of one piece, as they end a load or a store.
    fn place(&self, editor: &mut Editor, piece: &str, index: usize) -> String {
        let address = format!("getelementptr {piece}, {}, i64 {index}", self.address);
        let address = editor.emit(&self.address.ty, address);
        let offset = index * types::bits(piece) / 8;
        let alignment = 1_usize << (offset | self.alignment).trailing_zeros();
        format!("{address}, align {alignment}")
    }
}
