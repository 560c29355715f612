//! Enough of the grammar to take apart what clang prints, which is one entity a line.

/// The characters of `text` that are outside quotes, each with its position and the number of
/// brackets open around it.
fn scan(text: &str) -> impl Iterator<Item = (usize, char, u32)> {
    let (mut quoted, mut depth) = (false, 0_u32);
    text.char_indices()
        .filter_map(move |(position, character)| {
            quoted ^= character == '"';
            if quoted || character == '"' {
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

/// The names of the globals and functions that `text` mentions, without `@` or quotes.
pub(super) fn symbols(text: &str) -> impl Iterator<Item = &str> {
    find(text, "@").filter_map(|position| match text[position + 1..].strip_prefix('"') {
        Some(quoted) => quoted.split('"').next(),
        None => text[position + 1..]
            .split(|it: char| !it.is_alphanumeric() && !"-$._".contains(it))
            .next(),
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
