//! Device variables, constants, aliases and enums.

use std::collections::HashSet;

use super::out::Out;
use super::table::Context;
use super::{docs, module_static};
use crate::bindings::words;
use crate::interface::{Alias, Constant, Enumerator, Scalar, Type, Value, Variable};

pub(super) fn variable<'a>(out: &mut Out, context: Context<'a>, variable: &'a Variable) {
    let Ok(ty) = &variable.ty else { return };
    let (name, ty) = (&context.placed.identifier, context.spell(ty));
    let module = context.top_level(&module_static(context.source().module));
    let (symbol, label) = (&variable.symbol, variable.name.to_string());
    out.line(&docs::convert(&variable.doc));
    out.unsafe_static(
        &format!("pub static {name}: ::hipspv::Variable<{ty}>"),
        "the variable has this type in the module",
        "::hipspv::abi::variable(",
        &[
            format!("&{module}"),
            format!("c{symbol:?}"),
            format!("{label:?}"),
        ],
    );
}

pub(super) fn constant<'a>(out: &mut Out, context: Context<'a>, constant: &'a Constant) {
    let (ty, value) = match &constant.value {
        Value::Integer(ty, value) => {
            let spelling = context.spell(ty);
            let value = match ty {
                Type::Scalar(Scalar::Bool) => (*value != 0).to_string(),
                Type::Named(_) => format!("{spelling}({value})"),
                _ => value.to_string(),
            };
            (spelling, value)
        }
        Value::Float(scalar, bits) => (
            words::scalar_name(*scalar),
            float(*scalar, f64::from_bits(*bits)),
        ),
        Value::Text(text) => ("&str".to_owned(), format!("{text:?}")),
    };
    out.line(&docs::convert(&constant.doc));
    out.assignment(
        &format!("pub const {}: {ty}", context.placed.identifier),
        &value,
    );
}

fn float(scalar: Scalar, value: f64) -> String {
    let ty = words::scalar_name(scalar);
    match value {
        f64::INFINITY => format!("{ty}::INFINITY"),
        f64::NEG_INFINITY => format!("{ty}::NEG_INFINITY"),
        _ if value.is_nan() => format!("{ty}::NAN"),
        _ if scalar == Scalar::Float => format!("{:?}", value as f32),
        _ => format!("{value:?}"),
    }
}

pub(super) fn alias<'a>(out: &mut Out, context: Context<'a>, alias: &'a Alias) {
    out.line(&docs::convert(&alias.doc));
    out.assignment(
        &format!("pub type {}", context.placed.identifier),
        &context.spell(&alias.ty),
    );
}

/// An enum is a wrapped integer, since a device can store any value in it.
pub(super) fn enumeration(out: &mut Out, name: &str, integer: Scalar, enumerators: &[Enumerator]) {
    out.line("#[repr(transparent)]");
    out.line("#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]");
    out.line(&format!(
        "pub struct {name}(pub {});",
        words::scalar_name(integer)
    ));
    if enumerators.is_empty() {
        return;
    }
    out.open(&format!("impl {name}"));
    let mut taken = HashSet::new();
    for enumerator in enumerators {
        let name = words::fresh(words::identifier(&enumerator.name), &mut taken);
        out.line(&docs::convert(&enumerator.doc));
        out.line(&format!(
            "pub const {name}: Self = Self({});",
            enumerator.value
        ));
    }
    out.close("");
}
