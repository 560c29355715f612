//! Makes Rust identifiers from C++ names.

use std::collections::HashSet;

use unicode_ident::{is_xid_continue, is_xid_start};

use crate::interface::Scalar;

/// How the types in a name are written.
#[derive(Clone, Copy)]
pub(super) enum Style {
    /// As Rust names them, without qualifiers: `reduce_u64_256`.
    Short { long_size: u64 },
    /// As C++ names them, for when the short names of two items are equal.
    Exact,
}

/// `name` with its punctuation made into underscores, and then the types in `signature`.
pub(super) fn join(name: &str, signature: &[String], style: Style) -> String {
    if signature.is_empty() && name.chars().all(is_word_character) {
        return name.to_owned();
    }
    let text = format!("{name}({})", signature.join(","));
    let tokens = tokenize(&text);
    let mut words = Vec::new();
    let (mut rest, mut depth) = (&tokens[..], 0);
    while let [token, after @ ..] = rest {
        if let Style::Short { long_size } = style
            && depth > 0
            && let Some((word, length)) = shorten(rest, long_size)
        {
            words.extend(word);
            rest = &rest[length..];
            continue;
        }
        match *token {
            "<" | "(" => depth += 1,
            ">" | ")" => depth -= 1,
            "*" => words.push("ptr".to_owned()),
            "&" => words.push("ref".to_owned()),
            "-" => words.push("neg".to_owned()),
            number if number.starts_with(|it: char| it.is_ascii_digit()) => {
                words.push(number.trim_end_matches(['U', 'L']).to_owned());
            }
            word if word.starts_with(is_word_character) => words.push(word.to_owned()),
            _ => {}
        }
        rest = after;
    }
    words.join("_")
}

/// If `tokens` start with a type or a qualifier, its short word and the number of tokens that it
/// takes. A qualifier has no word.
fn shorten(tokens: &[&str], long_size: u64) -> Option<(Option<String>, usize)> {
    let word = |word: &str| Some((Some(word.to_owned()), 1));
    match tokens {
        ["const" | "volatile", ..] => Some((None, 1)),
        [scope, ":", ":", ..] if scope.starts_with(is_word_character) => Some((None, 3)),
        ["__half" | "_Float16", ..] => word("f16"),
        ["__hip_bfloat16" | "hip_bfloat16" | "__bf16", ..] => word("bf16"),
        ["__half2", ..] => word("half2"),
        ["char", ..] => word("char"),
        ["HIP_vector_type", "<", rest @ ..] => {
            let (element, length) = arithmetic(rest, long_size)?;
            let count = rest.get(length + 1)?.trim_end_matches('U').parse().ok()?;
            Some((Some(vector_name(element, count)), length + 5))
        }
        _ => arithmetic(tokens, long_size).map(|(it, length)| (Some(scalar_name(it)), length)),
    }
}

/// The arithmetic type that starts `tokens`, as clang spells it, and its length.
fn arithmetic(tokens: &[&str], long_size: u64) -> Option<(Scalar, usize)> {
    let has_sign = matches!(tokens, ["signed" | "unsigned", ..]);
    let (size, length) = match &tokens[usize::from(has_sign)..] {
        ["float", ..] => return Some((Scalar::Float, 1)),
        ["double", ..] => return Some((Scalar::Double, 1)),
        ["long", "double", ..] => return Some((Scalar::Double, 2)),
        ["char", ..] => (1, 1),
        ["short", ..] => (2, 1),
        ["int", ..] => (4, 1),
        ["long", "long", ..] => (8, 2),
        ["long", ..] => (long_size, 1),
        ["__int128", ..] => (16, 1),
        _ => return None,
    };
    let scalar = match tokens[0] {
        "unsigned" => Scalar::Unsigned(size),
        _ => Scalar::Signed(size),
    };
    Some((scalar, length + usize::from(has_sign)))
}

fn is_word_character(character: char) -> bool {
    character.is_ascii_alphanumeric() || matches!(character, '_' | '$' | '\u{80}'..)
}

/// Splits a text into words and single punctuation marks.
fn tokenize(mut text: &str) -> Vec<&str> {
    let mut tokens = Vec::new();
    while !text.is_empty() {
        let length = text.find(|it| !is_word_character(it)).unwrap_or(text.len());
        let (token, rest) = text.split_at(length.max(1));
        tokens.push(token);
        text = rest.trim_start_matches(' ');
    }
    tokens
}

pub(super) fn scalar_name(scalar: Scalar) -> String {
    match scalar {
        Scalar::Signed(size) => format!("i{}", size * 8),
        Scalar::Unsigned(size) => format!("u{}", size * 8),
        Scalar::Bool => "bool".to_owned(),
        Scalar::Isize => "isize".to_owned(),
        Scalar::Usize => "usize".to_owned(),
        Scalar::Half => "f16".to_owned(),
        Scalar::Bfloat16 => "bf16".to_owned(),
        Scalar::Float => "f32".to_owned(),
        Scalar::Double => "f64".to_owned(),
    }
}

/// HIP's name for a vector type.
pub(super) fn vector_name(element: Scalar, count: u64) -> String {
    let sign = if matches!(element, Scalar::Unsigned(_)) {
        "u"
    } else {
        ""
    };
    let base = match (element, element.size()) {
        (Scalar::Half, _) => "half",
        (Scalar::Bfloat16, _) => "bfloat16",
        (Scalar::Float, _) => "float",
        (Scalar::Double, _) => "double",
        (_, 1) => "char",
        (_, 2) => "short",
        (_, 4) => "int",
        _ => "longlong",
    };
    format!("{sign}{base}{count}")
}

/// Whether `text` could name an item, as it is or as a raw identifier.
pub(super) fn is_identifier(text: &str) -> bool {
    let mut characters = text.chars();
    characters
        .next()
        .is_some_and(|it| it == '_' || is_xid_start(it))
        && characters.all(is_xid_continue)
}

/// `word` as an identifier: raw if it is a keyword, and with any character that Rust does not
/// allow replaced.
pub(super) fn identifier(word: &str) -> String {
    match word {
        "_" | "self" | "Self" | "super" | "crate" => format!("{word}_"),
        "abstract" | "as" | "async" | "await" | "become" | "box" | "break" | "const"
        | "continue" | "do" | "dyn" | "else" | "enum" | "extern" | "false" | "final" | "fn"
        | "for" | "gen" | "if" | "impl" | "in" | "let" | "loop" | "macro" | "match" | "mod"
        | "move" | "mut" | "override" | "priv" | "pub" | "ref" | "return" | "static" | "struct"
        | "trait" | "true" | "try" | "type" | "typeof" | "unsafe" | "unsized" | "use"
        | "virtual" | "where" | "while" | "yield" => format!("r#{word}"),
        _ if is_identifier(word) => word.to_owned(),
        _ => {
            let characters = word
                .chars()
                .map(|it| if is_xid_continue(it) { it } else { '_' });
            let word: String = characters.collect();
            match is_identifier(&word) {
                true => identifier(&word),
                false => identifier(&format!("_{word}")),
            }
        }
    }
}

/// Like [`identifier`], for a type or module, which must not hide one that generated code uses.
pub(super) fn type_identifier(word: &str) -> String {
    match word {
        "bool" | "str" | "f32" | "f64" | "i8" | "i16" | "i32" | "i64" | "i128" | "isize" | "u8"
        | "u16" | "u32" | "u64" | "u128" | "usize" | "Default" | "core" | "std" | "hipspv" => {
            format!("{word}_")
        }
        _ => identifier(word),
    }
}

/// The identifier of the parameter at `index`, whose `name` may be empty.
pub(super) fn parameter(name: &str, index: usize) -> String {
    match name {
        "" => format!("arg{index}"),
        _ => identifier(name),
    }
}

/// The name without the `r#` of a raw identifier.
pub(super) fn bare(identifier: &str) -> &str {
    identifier.trim_start_matches("r#")
}

/// Appends underscores to `name` until it is not in `taken`, and adds it to `taken`.
pub(super) fn fresh(mut name: String, taken: &mut HashSet<String>) -> String {
    while !taken.insert(name.clone()) {
        name = format!("{}_", bare(&name));
    }
    name
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn types_become_words() {
        let short = |name| join(name, &[], Style::Short { long_size: 8 });
        assert_eq!(short("reduce<float, 256>"), "reduce_f32_256");
        assert_eq!(
            short("k<unsigned long, -1, ops::Op::Add>"),
            "k_u64_neg_1_Add"
        );
        assert_eq!(
            short("k<HIP_vector_type<unsigned char, 4U>, __half>"),
            "k_uchar4_f16"
        );
        assert_eq!(short("Tile<char, signed char>::Row"), "Tile_char_i8_Row");
        assert_eq!(join("k<long>", &[], Style::Short { long_size: 4 }), "k_i32");
        let signature = ["const long long *".to_owned(), "n::P".to_owned()];
        assert_eq!(
            join("add", &signature, Style::Short { long_size: 8 }),
            "add_i64_ptr_P"
        );
        assert_eq!(
            join("add", &signature, Style::Exact),
            "add_const_long_long_ptr_n_P"
        );
    }

    #[test]
    fn any_word_becomes_an_identifier() {
        let words = ["match", "self", "größe", "a$b", "$", "2d", "x²", ""];
        let expected = ["r#match", "self_", "größe", "a_b", "__", "_2d", "x_", "__"];
        assert_eq!(words.map(identifier), expected);
    }
}
