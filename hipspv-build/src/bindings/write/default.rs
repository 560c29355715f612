//! Implements `Default` with the value that C++ gives a default-constructed record.

use super::out::Out;
use crate::interface::{Image, Repeat};

/// Ends the doc comment of a record that has no `Default`.
pub(super) const ABSENT: &str = "\
/// It has no `Default`, since its default value in C++ is not one constant for all targets. To
/// start from zeros, write `..hipspv::bytemuck::Zeroable::zeroed()`.";

/// The most bytes that one statement sets.
const ROW: u64 = 8;

/// Implements `Default` for the record `name`, of `size` bytes.
pub(super) fn write(out: &mut Out, name: &str, size: u64, image: &Image) {
    out.open(&format!("impl ::core::default::Default for {name}"));
    out.open("fn default() -> Self");
    if image.bytes.is_empty() {
        out.line("::hipspv::bytemuck::Zeroable::zeroed()");
    } else {
        out.line(&format!("let mut bytes = [0_u8; {size}];"));
        set_bytes(out, image);
        out.line("// SAFETY: these are the bytes of a value that C++ made.");
        out.line(&format!(
            "unsafe {{ ::core::mem::transmute::<[u8; {size}], Self>(bytes) }}"
        ));
    }
    out.close("");
    out.close("");
}

fn set_bytes(out: &mut Out, image: &Image) {
    let offsets: Vec<u64> = image.bytes.keys().copied().collect();
    for row in offsets.chunk_by(|a, b| a / ROW == b / ROW) {
        let range = row[0]..row[row.len() - 1] + 1;
        let byte = |at| image.bytes.get(&at).copied().unwrap_or(0);
        let bytes: Vec<u8> = range.clone().map(byte).collect();
        out.line(&format!("bytes[{range:?}].copy_from_slice(&{bytes:?});"));
    }
    for &Repeat { start, stride, end } in &image.repeats {
        out.open(&format!("for at in ({start}..{end}).step_by({stride})"));
        out.line(&format!(
            "bytes.copy_within({start}..{}, at);",
            start + stride
        ));
        out.close("");
    }
}
