//! The declarations of structs, unions and host functions.

use std::collections::HashSet;

use super::layout::{Layout, Repr, Role};
use super::out::Out;
use super::table::Context;
use super::{default, docs};
use crate::bindings::words;
use crate::interface::{Definition, HostFunction, Record};

/// Defines a struct or union, with its `Default` if it has one.
pub(super) fn record<'a>(
    out: &mut Out,
    context: Context<'a>,
    definition: &'a Definition,
    record: &Record,
    layout: &Layout<'a>,
) {
    let (doc, default) = (
        docs::convert(&definition.doc),
        context.source().default_of(definition),
    );
    out.line(&doc);
    if default.is_none() {
        out.line(if doc.is_empty() { "" } else { "///" });
        out.line(default::ABSENT);
    }
    out.line(&match layout.repr {
        Repr::Natural => "#[repr(C)]".to_owned(),
        Repr::Packed => format!("#[repr(C, packed({}))]", definition.align),
        Repr::Aligned => format!("#[repr(C, align({}))]", definition.align),
    });
    out.line(match layout.traits.has_union {
        true => "#[derive(Clone, Copy)]",
        false => "#[derive(Clone, Copy, Debug, PartialEq)]",
    });
    let keyword = if record.is_union { "union" } else { "struct" };
    out.open(&format!("pub {keyword} {}", context.flat_name()));
    for member in &layout.members {
        if let Role::Field(field) | Role::Misaligned(field) = member.role {
            out.line(&docs::convert(&field.doc));
        }
        let ty = match member.role {
            Role::Field(field) => context.spell(&field.ty),
            _ => format!("[u8; {}]", member.size),
        };
        out.line(&format!("pub {}: {ty},", member.name));
    }
    out.close("");
    if let Some(image) = default {
        default::write(out, context.flat_name(), definition.size, image);
    }
}

/// Declares a host function, which links as `symbol_prefix` followed by its name.
pub(super) fn function<'a>(
    out: &mut Out,
    context: Context<'a>,
    function: &'a HostFunction,
    symbol_prefix: &str,
) {
    let Ok(prototype) = &function.prototype else {
        return;
    };
    let mut taken = HashSet::new();
    let (parameters, result) = context.spell_prototype(prototype, |index, parameter| {
        words::fresh(words::parameter(&parameter.name, index), &mut taken) + ": "
    });
    let symbol = format!("{symbol_prefix}{}", function.name.local);
    out.open("unsafe extern \"C\"");
    out.line(&docs::convert(&function.doc));
    out.line(&format!("#[link_name = {symbol:?}]"));
    out.declare_function(
        &format!("pub fn {}", context.flat_name()),
        &parameters,
        &result,
    );
    out.close("");
}
