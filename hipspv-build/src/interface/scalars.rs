//! Numbers, enums, and the typedefs that lead to them.

use super::clang::sys::*;
use super::clang::{Cursor, Ty};
use super::{Enumerator, Obstacle, Scalar, names};

pub(super) fn enumerators(declaration: Cursor<'_>) -> Vec<Enumerator> {
    let is_signed = enum_integer(declaration).is_ok_and(Scalar::is_signed);
    // clang gives an enumerator with no comment the one of its predecessor.
    let mut previous = String::new();
    let mut own = |doc: String| match std::mem::replace(&mut previous, doc.clone()) == doc {
        true => String::new(),
        false => doc,
    };
    let enumerator = |cursor: Cursor<'_>| Enumerator {
        name: cursor.spelling(),
        doc: own(cursor.comment()),
        value: match is_signed {
            true => cursor.signed_value().into(),
            false => cursor.unsigned_value().into(),
        },
    };
    let cursors = declaration.children_of_kind(CXCursor_EnumConstantDecl);
    cursors.into_iter().map(enumerator).collect()
}

pub(super) fn enum_integer(declaration: Cursor<'_>) -> Result<Scalar, Obstacle> {
    match scalar(declaration.enum_integer_type().canonical()) {
        Some(Scalar::Bool) => Ok(Scalar::Unsigned(1)),
        Some(integer) if integer.size() <= 8 => Ok(integer),
        _ => Err(format!("`{}` is too wide", names::of(declaration))),
    }
}

/// Strips the typedefs from the outside of a type, but not from its pointee or element. Stops
/// early at a typedef that Rust has a type of its own for.
pub(super) fn desugar(mut ty: Ty<'_>) -> Result<Ty<'_>, Scalar> {
    loop {
        ty = match (ty.kind(), ty.declaration()) {
            (CXType_Elaborated, _) => ty.named(),
            (_, Some(alias)) if is_alias(alias) => match alias.spelling().as_str() {
                "size_t" | "uintptr_t" if ty.size() == Some(8) => return Err(Scalar::Usize),
                "ptrdiff_t" | "intptr_t" | "ssize_t" if ty.size() == Some(8) => {
                    return Err(Scalar::Isize);
                }
                _ => alias.aliased_type(),
            },
            (kind, _) if kind == ty.canonical().kind() => return Ok(ty),
            _ => return Ok(ty.canonical()),
        };
    }
}

pub(super) fn is_alias(cursor: Cursor<'_>) -> bool {
    matches!(cursor.kind(), CXCursor_TypedefDecl | CXCursor_TypeAliasDecl)
}

pub(super) fn scalar(ty: Ty<'_>) -> Option<Scalar> {
    let size = ty.size()?;
    Some(match ty.kind() {
        CXType_Bool => Scalar::Bool,
        CXType_Char_U..=CXType_UInt128 => Scalar::Unsigned(size),
        CXType_WChar if size == 2 => Scalar::Unsigned(size),
        CXType_Char_S..=CXType_Int128 => Scalar::Signed(size),
        CXType_Half | CXType_Float16 => Scalar::Half,
        CXType_BFloat16 => Scalar::Bfloat16,
        // libclang has a kind for it, but does not use it.
        CXType_Unexposed if ty.unqualified().spelling() == "__bf16" => Scalar::Bfloat16,
        CXType_Float => Scalar::Float,
        CXType_Double | CXType_LongDouble if size == 8 => Scalar::Double,
        _ => return None,
    })
}
