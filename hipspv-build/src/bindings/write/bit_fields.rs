//! Getters and setters for bit-fields.
//!
//! They use the device's bit offsets, which on Windows can differ from those of the host's
//! compiler.

use std::collections::HashSet;

use super::docs;
use super::layout::{Layout, Role};
use super::out::Out;
use super::table::Context;
use crate::bindings::words;
use crate::interface::{Definition, Field, Record, Scalar, Shape, Type};

pub(super) const HELPERS: &str = "\
fn hipspv_get_bits(bytes: &[u8], bits: ::core::ops::Range<usize>, is_signed: bool) -> i128 {
    let bit = |at: usize| i128::from((bytes[at / 8] >> (at % 8)) & 1);
    let sign = if is_signed { -bit(bits.end - 1) } else { 0 };
    bits.rev().fold(sign, |value, at| (value << 1) | bit(at))
}

fn hipspv_set_bits(bytes: &mut [u8], bits: ::core::ops::Range<usize>, mut value: i128) {
    for at in bits {
        bytes[at / 8] &= !(1 << (at % 8));
        bytes[at / 8] |= u8::from(value & 1 == 1) << (at % 8);
        value >>= 1;
    }
}";

const ALLOWED_LINTS: &str = "\
#[allow(
    clippy::cast_lossless,
    clippy::cast_possible_truncation,
    clippy::cast_possible_wrap,
    clippy::cast_sign_loss,
    clippy::trivially_copy_pass_by_ref,
    clippy::unnecessary_cast,
    clippy::wrong_self_convention
)]";

/// A union's other fields may leave the bytes of a bit-field uninitialised.
const UNION_CONTRACT: &str = "\
///
/// # Safety
///
/// The bytes of the bit-field must be initialised.";

/// Writes the accessors of a record's bit-fields, and returns whether it has any.
pub(super) fn accessors<'a>(
    out: &mut Out,
    context: Context<'a>,
    record: &Record,
    layout: &Layout<'a>,
) -> bool {
    if !record.fields.iter().any(|field| field.is_bit_field) {
        return false;
    }
    out.line(ALLOWED_LINTS);
    out.open(&format!("impl {}", context.flat_name()));
    let mut taken = HashSet::new();
    for member in &layout.members {
        let Role::Bits(fields) = member.role else {
            continue;
        };
        for field in fields {
            let getter = words::fresh(words::identifier(&field.name), &mut taken);
            let setter = words::fresh(format!("set_{}", words::bare(&getter)), &mut taken);
            let start = field.bit_offset - member.offset * 8;
            let place = format!("self.{}, {start}..{}", member.name, start + field.bits);
            let (ty, read, written) = conversions(context, field, &place);

            let mut method = |doc: &str, attribute: &str, head: &str, body: &str| {
                out.gap();
                out.line(doc);
                if record.is_union {
                    out.line(&format!("{UNION_CONTRACT}\n{attribute}"));
                    out.open(&format!("pub unsafe fn {head}"));
                    out.line("// SAFETY: the caller says that the bytes are initialised.");
                    out.line(&format!("unsafe {{ {} }}", body.trim_end_matches(';')));
                } else {
                    out.line(attribute);
                    out.open(&format!("pub fn {head}"));
                    out.line(body);
                }
                out.close("");
            };
            let doc = Some(docs::convert(&field.doc)).filter(|doc| !doc.is_empty());
            let doc =
                doc.unwrap_or_else(|| format!("/// The {}-bit field `{getter}`.", field.bits));
            method(
                &doc,
                "#[must_use]",
                &format!("{getter}(&self) -> {ty}"),
                &read,
            );
            method(
                &format!(
                    "/// Sets `{getter}` to the low {} bits of `value`.",
                    field.bits
                ),
                "",
                &format!("{setter}(&mut self, value: {ty})"),
                &format!("hipspv_set_bits(&mut {place}, {written} as i128);"),
            );
        }
    }
    out.close("");
    true
}

/// A bit-field's Rust type, the expression that reads it from `place`, and `value` as an integer.
fn conversions<'a>(
    context: Context<'a>,
    field: &'a Field,
    place: &str,
) -> (String, String, &'static str) {
    let ty = context.spell(&field.ty);
    let read = |integer: Scalar| {
        let bits = format!("hipspv_get_bits(&{place}, {})", integer.is_signed());
        match integer {
            Scalar::Bool => format!("{bits} != 0"),
            _ => format!("{bits} as {}", words::scalar_name(integer)),
        }
    };
    let (read, written) = match &field.ty {
        Type::Scalar(integer) => (read(*integer), "value"),
        Type::Named(name) => match context.find(name) {
            Some((
                _,
                Definition {
                    shape: Shape::Enum(integer, _),
                    ..
                },
            )) => (format!("{ty}({})", read(*integer)), "value.0"),
            _ => unreachable!("a bit-field is an integer or an enum"),
        },
        _ => unreachable!("a bit-field is an integer or an enum"),
    };
    (ty, read, written)
}
