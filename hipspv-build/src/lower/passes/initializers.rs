//! Writes the code that gives a variable its first value.

use spirv::Op;

use super::addresses;
use super::arguments::word_size;
use crate::lower::ir::{Builder, Globals, Id, Substitution};

const BITCAST: u32 = Op::Bitcast as u32;

/// The longest array to write as one constant. An instruction has room for 65,535 words.
const ROW: usize = 0x8000;

/// Whether the constant `id` has to be written in parts.
pub(super) fn is_too_long(globals: &Globals, id: Id) -> bool {
    let members = globals
        .args_of(id, Op::ConstantComposite)
        .unwrap_or_default();
    members.len() > ROW || members.iter().any(|&member| is_too_long(globals, member))
}

/// A constant as memory holds it.
#[derive(Default)]
struct Image {
    /// Everything up to the last byte that is not zero, or a little more.
    bytes: Vec<u8>,
    /// The offsets of the addresses in it, which are not known until the module runs.
    addresses: Vec<(u64, Id)>,
}

impl Image {
    fn add(&mut self, globals: &Globals, constant: Id, offset: u64) {
        let Some(definition) = globals.get(constant) else {
            return;
        };
        if matches!(
            definition.op,
            Op::ConstantComposite | Op::SpecConstantComposite
        ) {
            let offsets = globals.offsets(definition.ty, definition.args.len());
            for (&member, inner) in definition.args.iter().zip(offsets) {
                self.add(globals, member, offset + inner);
            }
        } else if let (Op::SpecConstantOp, &[BITCAST, same_bytes]) =
            (definition.op, &definition.args[..])
        {
            self.add(globals, same_bytes, offset);
        } else if addresses::is_address(globals, constant) {
            self.addresses.push((offset, constant));
        } else if let Some(value @ 1..) = globals.int_value(constant) {
            let size = globals.size_of(definition.ty).min(8) as usize;
            self.bytes.resize(offset as usize, 0);
            self.bytes.extend(&value.to_le_bytes()[..size]);
        }
    }
}

/// Stores the constant `value` in `variable`.
pub(super) fn store(builder: &mut Builder<'_>, variable: Id, value: Id) {
    let mut image = Image::default();
    image.add(builder.globals, value, 0);
    let size = builder.globals.size_of(builder.globals.type_of(value));
    let step = word_size(size).min(builder.globals.alignment_at(variable));
    let bits = step as u32 * 8;
    let word = builder.globals.int_type(bits);

    image
        .bytes
        .resize(image.bytes.len().next_multiple_of(step as usize), 0);
    let filled = image.bytes.len() as u64;
    if filled > 0 {
        let source = table(builder.globals, &image.bytes, step as usize);
        let filled = builder.globals.int(64, filled);
        builder.copy(variable, source, filled, step);
    }
    if filled < size {
        let rest = builder.at_offset(variable, filled, word);
        let (count, zero) = (
            builder.globals.int(64, (size - filled) / step),
            builder.globals.int(bits, 0),
        );
        builder.repeat(count, |builder, index| {
            let address = builder.element(rest, word, index);
            builder.store(address, zero);
        });
    }
    let mut done = Substitution::new();
    for (offset, constant) in image.addresses {
        let address = addresses::build(builder, &mut done, constant);
        let slot = builder.at_offset(variable, offset, builder.globals.type_of(address));
        builder.store_unaligned(slot, address);
    }
}

/// A read-only variable that holds `bytes`, in words of `step` bytes.
fn table(globals: &mut Globals, bytes: &[u8], step: usize) -> Id {
    let little_endian = |word: &[u8]| {
        word.iter()
            .rev()
            .fold(0, |sum, &it| sum << 8 | u64::from(it))
    };
    let words: Vec<u64> = bytes.chunks(step).map(little_endian).collect();
    let rows: Vec<Id> = words
        .chunks(ROW)
        .map(|row| globals.int_array(step as u32 * 8, row))
        .collect();
    let types: Vec<Id> = rows.iter().map(|&row| globals.type_of(row)).collect();
    let ty = globals.intern(Op::TypeStruct, 0, &types);
    let value = globals.intern(Op::ConstantComposite, ty, &rows);
    globals.constant_variable(value)
}
