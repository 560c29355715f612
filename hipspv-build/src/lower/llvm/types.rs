//! Takes apart the text of a type.

use super::syntax;

/// The outermost level of a type.
pub(super) enum Shape<'a> {
    Vector(usize, &'a str),
    Array(usize, &'a str),
    Struct {
        members: Vec<&'a str>,
        is_packed: bool,
    },
    /// A number, a pointer, or the name of a struct.
    Word,
}

pub(super) fn shape(ty: &str) -> Shape<'_> {
    let sequence = |open, close| {
        let inside = ty.strip_prefix(open)?.strip_suffix(close)?;
        let (length, element) = inside.split_once(" x ")?;
        Some((length.parse().ok()?, element))
    };
    if let Some((length, element)) = sequence('<', '>') {
        Shape::Vector(length, element)
    } else if let Some((length, element)) = sequence('[', ']') {
        Shape::Array(length, element)
    } else if let Some((open, members, _)) = syntax::members(ty) {
        let is_packed = open == "<{";
        Shape::Struct { members, is_packed }
    } else {
        Shape::Word
    }
}

/// The width of an integer type.
pub(super) fn integer_bits(ty: &str) -> Option<usize> {
    ty.strip_prefix('i')?.parse().ok()
}

/// The width of a number or a pointer.
pub(super) fn bits(ty: &str) -> usize {
    match ty {
        "half" | "bfloat" => 16,
        "float" => 32,
        _ => integer_bits(ty).unwrap_or(64),
    }
}

/// How the names of intrinsics spell a number's type.
pub(super) fn suffix(ty: &str) -> &str {
    match ty {
        "half" => "f16",
        "bfloat" => "bf16",
        "float" => "f32",
        "double" => "f64",
        _ => ty,
    }
}

/// Whether `word`, where a type may come, starts one.
pub(super) fn starts_type(word: &str) -> bool {
    word.starts_with(['<', '[', '{', '%'])
        || matches!(word, "ptr" | "void" | "metadata")
        || suffix(word) != word
        || integer_bits(word).is_some()
}
