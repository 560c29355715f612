//! Writes the flat module: each type and host function, and for each type its traits and the
//! assertions on its layout.

use super::layout::{Layout, Layouts, Role};
use super::out::Out;
use super::table::{Context, Table};
use super::{bit_fields, docs, flat, values};
use crate::bindings::item::Item;
use crate::interface::{Definition, Shape, Type};

const BYTEMUCK: &str = "::hipspv::bytemuck";

const VALIDITY_HELPER: &str = "\
fn hipspv_are_valid<T: ::hipspv::bytemuck::CheckedBitPattern>(bytes: &[u8]) -> bool {
    use ::hipspv::bytemuck::checked::try_pod_read_unaligned;
    let mut values = bytes.chunks(::core::mem::size_of::<T>());
    values.all(|it| try_pod_read_unaligned::<T>(it).is_ok())
}";

pub(super) fn all<'a>(out: &mut Out, table: &'a Table<'a>, symbol_prefix: &str) {
    let mut layouts = Layouts::default();
    let (mut has_bit_fields, mut has_bool) = (false, false);
    for placed in table.flat_items() {
        let context = Context::flat(table, placed);
        out.gap();
        let definition = match placed.entry.item {
            Item::Definition(definition) => definition,
            Item::Function(function) => {
                flat::function(out, context, function, symbol_prefix);
                continue;
            }
            _ => continue,
        };
        let layout = layouts.of(context, definition);
        match &definition.shape {
            Shape::Enum(integer, enumerators) => {
                out.line(&docs::convert(&definition.doc));
                values::enumeration(out, context.flat_name(), *integer, enumerators);
            }
            Shape::Record(record) => {
                flat::record(out, context, definition, record, &layout);
                assertions(out, context.flat_name(), definition, &layout);
                has_bit_fields |= bit_fields::accessors(out, context, record, &layout);
            }
        }
        has_bool |= layout.traits.has_bool;
        traits(out, context, definition, &mut layouts);
    }
    if has_bool {
        out.gap();
        out.line(VALIDITY_HELPER);
    }
    if has_bit_fields {
        out.gap();
        out.line(bit_fields::HELPERS);
    }
}

/// Writes assertions with which rustc checks the type's layout against the device's.
fn assertions(out: &mut Out, name: &str, definition: &Definition, layout: &Layout<'_>) {
    out.open("const _: () =");
    out.line("use ::core::mem::{align_of, offset_of, size_of};");
    out.line(&format!(
        "assert!(size_of::<{name}>() == {});",
        definition.size
    ));
    out.line(&format!(
        "assert!(align_of::<{name}>() == {});",
        definition.align
    ));
    for member in &layout.members {
        out.line(&format!(
            "assert!(offset_of!({name}, {}) == {});",
            member.name, member.offset
        ));
    }
    out.close(";");
}

fn traits<'a>(
    out: &mut Out,
    context: Context<'a>,
    definition: &'a Definition,
    layouts: &mut Layouts<'a>,
) {
    let name = context.flat_name();
    let traits = layouts.of(context, definition).traits;
    let mut implement = |reason: &str, marker: &str| {
        out.line(&format!("// SAFETY: {reason}."));
        out.line(&format!("unsafe impl {BYTEMUCK}::{marker} for {name} {{}}"));
    };
    implement("zero is a value of every field", "Zeroable");
    match (traits.has_bool, traits.has_padding) {
        _ if traits.has_host_pointer => return,
        (false, false) => implement("any bytes are a value, and there is no padding", "Pod"),
        (false, true) => implement("any bytes are a value", "AnyBitPattern"),
        (true, false) => implement("there is no padding", "NoUninit"),
        (true, true) => {}
    }
    if !traits.has_bool {
        return;
    }
    out.open("const _: () =");
    out.line(&format!(
        "#[repr(C, align({}))]\n#[derive(Clone, Copy)]",
        definition.align
    ));
    out.line(&format!(
        "pub struct HipspvBits([u8; {}]);",
        definition.size
    ));
    for marker in ["Zeroable", "Pod"] {
        out.line("// SAFETY: it is nothing but bytes.");
        out.line(&format!(
            "unsafe impl {BYTEMUCK}::{marker} for HipspvBits {{}}"
        ));
    }
    out.line("// SAFETY: the bits have the type's layout, and each `bool` is checked.");
    out.open(&format!(
        "unsafe impl {BYTEMUCK}::CheckedBitPattern for {name}"
    ));
    out.line("type Bits = HipspvBits;");
    out.open("fn is_valid_bit_pattern(bits: &HipspvBits) -> bool");
    out.line(&record_check(context, definition, layouts).join("\n    && "));
    out.close("");
    out.close("");
    out.close(";");
}

/// The conditions under which the `bits` of a record have only 0 or 1 in each `bool`.
fn record_check<'a>(
    context: Context<'a>,
    definition: &'a Definition,
    layouts: &mut Layouts<'a>,
) -> Vec<String> {
    let mut checks = Vec::new();
    for member in &layouts.of(context, definition).members {
        let Role::Field(field) = member.role else {
            continue;
        };
        if !layouts.traits(context, &field.ty).has_bool {
            continue;
        }
        let mut element = &field.ty;
        while let Type::Array(inner, _) = element {
            element = inner;
        }
        let (start, end) = (member.offset, member.offset + member.size);
        checks.push(match &field.ty {
            Type::Scalar(_) => format!("bits.0[{start}] <= 1"),
            _ => format!(
                "hipspv_are_valid::<{}>(&bits.0[{start}..{end}])",
                context.spell(element)
            ),
        });
    }
    checks
}
