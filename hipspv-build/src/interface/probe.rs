//! Evaluates macros, which libclang gives only as text.
//!
//! clang does the arithmetic, in a second source that includes nothing and so parses at once.

use std::collections::HashMap;
use std::fmt::Write;

use super::clang::sys::{CXCursor_MacroDefinition, CXCursor_VarDecl};
use super::clang::{Cursor, Libclang};
use super::types::Types;
use super::{Constant, Error, Name, Scalar, Type, Value, constants};

/// The most tokens that a macro may expand to. A few lines can otherwise stand for billions.
const MAX_TOKENS: usize = 4096;

const PREAMBLE: &str = "\
typedef __INT8_TYPE__ int8_t; typedef __UINT8_TYPE__ uint8_t;
typedef __INT16_TYPE__ int16_t; typedef __UINT16_TYPE__ uint16_t;
typedef __INT32_TYPE__ int32_t; typedef __UINT32_TYPE__ uint32_t;
typedef __INT64_TYPE__ int64_t; typedef __UINT64_TYPE__ uint64_t;
typedef __SIZE_TYPE__ size_t;
";

/// The macros among `cursors` that stand for values. They may use the `known` constants.
pub(super) fn macros(
    libclang: &Libclang,
    args: &[String],
    cursors: &[Cursor<'_>],
    known: &[Constant],
) -> Result<Vec<Constant>, Error> {
    let macros = value_macros(cursors);
    if macros.is_empty() {
        return Ok(Vec::new());
    }

    let integers = integer_constants(known);
    let mut source = PREAMBLE.to_owned();
    for (name, body) in &macros {
        let body = substitute(body, |word| integers.get(word).cloned().flatten());
        let _ = writeln!(source, "#define {name} {body}");
    }
    for (index, (name, _)) in macros.iter().enumerate() {
        let _ = writeln!(source, "constexpr auto hipspv_{index} = {name};");
    }

    let unit = libclang.parse_text("probe.cpp".into(), &source, &probe_args(args))?;
    let mut variables = unit.user_cursors();
    variables.retain(|it| it.kind() == CXCursor_VarDecl && !it.is_invalid());
    let constants = variables.into_iter().filter_map(|variable| {
        let index: usize = variable.spelling().strip_prefix("hipspv_")?.parse().ok()?;
        Some(Constant {
            name: Name {
                namespace: Vec::new(),
                local: macros.get(index)?.0.clone(),
            },
            doc: String::new(),
            value: constants::value(&mut Types::new(args), variable)?,
        })
    });
    Ok(constants.collect())
}

/// The arguments that decide the sizes of types and the values of macros, and no others.
fn probe_args(args: &[String]) -> Vec<String> {
    let fixed = [
        "-xc++",
        "-std=c++17",
        "-nostdinc",
        "-ferror-limit=0",
        "--no-default-config",
    ];
    let mut kept = Vec::from(fixed.map(String::from));
    let mut args = args.iter();
    while let Some(arg) = args.next() {
        if ["-D", "-U", "-target"].contains(&arg.as_str()) {
            kept.extend([arg].into_iter().chain(args.next()).cloned());
        } else if ["-D", "-U", "--target="]
            .iter()
            .any(|it| arg.starts_with(it))
            || arg.ends_with("signed-char")
        {
            kept.push(arg.clone());
        }
    }
    kept
}

/// The name and body of each of the user's macros that could be an expression, and whose mistakes
/// cannot spill into the next line.
fn value_macros(cursors: &[Cursor<'_>]) -> Vec<(String, String)> {
    let definitions = cursors
        .iter()
        .filter(|it| it.kind() == CXCursor_MacroDefinition);
    let definitions: Vec<_> = definitions.map(|it| (it.spelling(), *it)).collect();
    let mut counts: HashMap<&str, usize> = HashMap::new();
    for (name, _) in &definitions {
        *counts.entry(name).or_default() += 1;
    }
    let mut sizes: HashMap<&str, usize> = HashMap::new();
    let mut macros = Vec::new();
    for (name, definition) in &definitions {
        if counts[name.as_str()] > 1 || name.starts_with('_') || definition.is_function_like_macro()
        {
            continue;
        }
        let tokens = definition.tokens();
        let body = tokens.get(1..).unwrap_or_default();
        let token_size = |token: &String| match counts.contains_key(token.as_str()) {
            true => sizes.get(token.as_str()).copied(),
            false => is_expression_token(token).then_some(1),
        };
        let size: Option<usize> = body.iter().map(token_size).sum();
        if let Some(size @ 1..=MAX_TOKENS) = size.filter(|_| is_balanced(body)) {
            sizes.insert(name, size);
            macros.push((name.clone(), body.join(" ")));
        }
    }
    macros
}

fn is_expression_token(token: &str) -> bool {
    // Reserved names mean something else in the probe, as `__LINE__` does, or nothing.
    let breaks_out = ["{", "}", "[", "]", ";", ",", "=", "#", "##", "<%", "<:"].contains(&token);
    !breaks_out
        && !token.starts_with('_')
        && !token.contains(['\n', '\r', char::REPLACEMENT_CHARACTER])
}

fn is_balanced(tokens: &[String]) -> bool {
    let step = |depth: usize, token: &String| match token.as_str() {
        "(" => Some(depth + 1),
        ")" => depth.checked_sub(1),
        _ => Some(depth),
    };
    tokens.iter().try_fold(0, step) == Some(0)
}

/// C++ for each integer constant, by its unqualified name; `None` where several have that name.
fn integer_constants(constants: &[Constant]) -> HashMap<String, Option<String>> {
    let mut integers = HashMap::new();
    for constant in constants {
        let text = match &constant.value {
            Value::Integer(Type::Scalar(Scalar::Bool), value) => Some((*value != 0).to_string()),
            Value::Integer(Type::Scalar(scalar), value) => {
                let sign = if scalar.is_signed() { "" } else { "u" };
                Some(format!("(({sign}int{}_t){value})", scalar.size() * 8))
            }
            _ => None,
        };
        let entry = integers.entry(constant.name.local.clone());
        entry.and_modify(|known| *known = None).or_insert(text);
    }
    integers
}

/// Replaces the words of an expression that `lookup` has a value for. Text with a string or
/// character literal is left as it is.
fn substitute(text: &str, lookup: impl Fn(&str) -> Option<String>) -> String {
    if text.contains(['"', '\'']) {
        return text.to_owned();
    }
    let is_separator = |character: char| !character.is_alphanumeric() && character != '_';
    let pieces = text.split_inclusive(is_separator).map(|piece| {
        let word = piece.trim_end_matches(is_separator);
        lookup(word).map_or_else(|| piece.to_owned(), |value| value + &piece[word.len()..])
    });
    pieces.collect()
}
