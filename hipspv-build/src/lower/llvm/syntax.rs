//! Enough of the grammar to take apart what clang prints, which is one entity a line.

use crate::assembly::name_end;

/// The characters of `text` that are outside quotes, each with its position and the number of
/// brackets open around it.
fn scan(text: &str) -> impl Iterator<Item = (usize, char, u32)> {
    let (mut string_end, mut depth) = (0, 0_u32);
    text.char_indices()
        .filter_map(move |(position, character)| {
            if position >= string_end && character == '"' {
                string_end = name_end(text.as_bytes(), position);
            }
            if position < string_end {
                return None;
            }
            depth = depth.saturating_sub(u32::from(")]}>".contains(character)));
            let around = depth;
            depth += u32::from("([{<".contains(character));
            Some((position, character, around))
        })
}

/// Splits at each `separator` that is outside quotes and brackets.
pub(super) fn split(text: &str, separator: char) -> Vec<&str> {
    let ends = scan(text)
        .filter(|&(_, it, depth)| it == separator && depth == 0)
        .map(|it| it.0);
    let mut start = 0;
    let piece = |end: usize| &text[std::mem::replace(&mut start, end + 1)..end];
    ends.chain([text.len()])
        .map(piece)
        .map(str::trim)
        .filter(|it| !it.is_empty())
        .collect()
}

/// Where `token` starts, outside quotes.
pub(super) fn find<'a>(text: &'a str, token: &'a str) -> impl Iterator<Item = usize> {
    let scanned = if text.contains(token) { text } else { "" };
    scan(scanned)
        .map(|it| it.0)
        .filter(move |&position| text[position..].starts_with(token))
}

/// The name that starts at `position`, with its `@` or `%` and its quotes.
pub(super) fn name_at(text: &str, position: usize) -> &str {
    &text[position..name_end(text.as_bytes(), position + 1)]
}

/// Replaces each `token` that is outside quotes.
pub(super) fn replace(line: &mut String, token: &str, replacement: &str) {
    let positions: Vec<usize> = find(line, token).collect();
    for position in positions.into_iter().rev() {
        line.replace_range(position..position + token.len(), replacement);
    }
}

/// The names of the globals and functions that `text` mentions, without `@` or quotes.
pub(super) fn symbols(text: &str) -> impl Iterator<Item = &str> {
    find(text, "@").map(|position| name_at(text, position)[1..].trim_matches('"'))
}

/// What a struct, array or vector lists, between its opening and closing brackets.
pub(super) fn members(text: &str) -> Option<(&'static str, Vec<&str>, &'static str)> {
    let brackets = [("<{", "}>"), ("{", "}"), ("[", "]"), ("<", ">")];
    brackets.into_iter().find_map(|(open, close)| {
        let inside = text.strip_prefix(open)?.strip_suffix(close)?;
        Some((open, split(inside, ','), close))
    })
}

/// What is inside the parentheses that `text` starts with.
pub(super) fn parenthesized(text: &str) -> Option<&str> {
    let (end, ..) = scan(text).find(|&(_, it, depth)| it == ')' && depth == 0)?;
    text[..end].strip_prefix('(')
}

/// Puts commas between `items`.
pub(super) fn join(items: impl IntoIterator<Item: ToString>) -> String {
    let items: Vec<_> = items.into_iter().map(|it| it.to_string()).collect();
    items.join(", ")
}

/// A line that defines or declares one of the program's variables.
pub(super) struct Variable<'a> {
    /// Its name and all else before its kind.
    pub head: String,
    /// `global` or `constant`.
    pub kind: &'a str,
    /// Its type and initialiser.
    pub contents: String,
    pub trailer: String,
}

pub(super) fn variable(line: &str) -> Option<Variable<'_>> {
    if !line.starts_with('@') || line.starts_with("@llvm.") {
        return None;
    }
    let clauses = split(line, ',');
    let words = split(clauses[0], ' ');
    let kind = words
        .iter()
        .position(|word| matches!(*word, "global" | "constant"))?;
    Some(Variable {
        head: words[..kind].join(" "),
        kind: words[kind],
        contents: words[kind + 1..].join(" "),
        trailer: clauses[1..].iter().flat_map(|it| [", ", it]).collect(),
    })
}

/// The name of the function that this line declares or starts to define.
pub(super) fn function_name(line: &str) -> Option<&str> {
    symbols(
        line.strip_prefix("define ")
            .or(line.strip_prefix("declare "))?,
    )
    .next()
}

#[cfg(test)]
mod tests {
    use super::{split, symbols};

    #[test]
    fn brackets_and_quotes_hide_what_is_in_them() {
        let text = r#"<{ i8, i8 }> <{ i8 1, i8 2 }>, [3 x i8] c",@[", ptr @"a b", ptr @c.d"#;
        assert_eq!(split(text, ',').len(), 4);
        assert_eq!(
            split(split(text, ',')[0], ' '),
            ["<{ i8, i8 }>", "<{ i8 1, i8 2 }>"]
        );
        assert_eq!(symbols(text).collect::<Vec<_>>(), ["a b", "c.d"]);
    }
}
