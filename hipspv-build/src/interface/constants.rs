//! The values of constants.

use super::clang::sys::*;
use super::clang::{Cursor, Evaluation};
use super::types::Types;
use super::{Constant, Name, Scalar, Type, Value, names, scalars};

/// The value of a `const` variable, if it is a number, an enumerator or a UTF-8 string.
pub(super) fn value<'u>(types: &mut Types<'u>, variable: Cursor<'u>) -> Option<Value> {
    let ty = variable.ty().canonical();
    if !ty.is_const() {
        return None;
    }
    match variable.evaluate()? {
        Evaluation::Integer(value) if ty.size()? <= 8 => {
            let ty = types.convert(variable.ty(), None).ok()?;
            Some(Value::Integer(ty, value))
        }
        Evaluation::Integer(_) => None,
        Evaluation::Float(value) => {
            let is_native = |it: &Scalar| matches!(it, Scalar::Float | Scalar::Double);
            let scalar = scalars::scalar(ty).filter(is_native)?;
            Some(Value::Float(scalar, value.to_bits()))
        }
        Evaluation::Text(bytes) => {
            let character = match ty.kind() {
                CXType_Pointer => ty.pointee(),
                _ => ty.element(),
            };
            // libclang cuts a string at its first NUL.
            let is_whole = character.size() == Some(1) && !variable.printed().contains("\\000");
            let text = String::from_utf8(bytes).ok().filter(|_| is_whole)?;
            Some(Value::Text(text))
        }
    }
}

/// The enumerators of an enum with no name. Each is an `int` if it fits, as in arithmetic.
pub(super) fn of_unnamed_enum(declaration: Cursor<'_>) -> Vec<Constant> {
    let enumerators = scalars::enumerators(declaration);
    let fits = |fits: fn(i128) -> bool| enumerators.iter().all(|it| fits(it.value));
    let declared = scalars::scalar(declaration.enum_integer_type().canonical());
    let scalar = match declared {
        Some(Scalar::Unsigned(4)) if fits(|it| i32::try_from(it).is_ok()) => Scalar::Signed(4),
        Some(scalar) if scalar.size() <= 8 => scalar,
        _ => return Vec::new(),
    };
    let scope = names::of(declaration);
    let constants = enumerators.into_iter().map(|enumerator| Constant {
        name: Name {
            namespace: scope.namespace.clone(),
            local: scope.local.replace(names::UNNAMED, &enumerator.name),
        },
        doc: enumerator.doc,
        value: Value::Integer(Type::Scalar(scalar), enumerator.value),
    });
    constants.collect()
}
