//! Turns C++ doc comments into Rust ones, in such a way that rustdoc never takes any part for a
//! doctest.

const FENCE: &str = "```";

/// The `///` lines for a raw comment; empty if it says nothing.
pub(super) fn convert(comment: &str) -> String {
    let mut lines = Vec::new();
    let mut is_code = false;
    for line in comment.replace("\r\n", "\n").split(['\n', '\r']) {
        let line = one_line(strip_markers(line));
        let trimmed = line.trim();
        let fences = [FENCE, "~~~", "@code", "\\code", "@endcode", "\\endcode"];
        if fences.iter().any(|fence| trimmed.starts_with(fence)) {
            is_code = !is_code;
            lines.push(format!("{FENCE}{}", if is_code { "text" } else { "" }));
        } else if is_code {
            lines.push(line.trim_end().to_owned());
        } else {
            lines.push(prose(trimmed));
        }
    }
    lines.extend(is_code.then(|| FENCE.to_owned()));
    let text = lines.join("\n");
    let lines = text.trim_matches('\n').lines();
    let lines = lines.map(|line| format!("/// {line}").trim_end().to_owned());
    lines.collect::<Vec<_>>().join("\n")
}

/// `text` without the characters that could end a comment, or that rustc refuses in one.
pub(super) fn one_line(text: &str) -> String {
    let is_unfit = |character: char| {
        character.is_control()
            || matches!(character, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
    };
    text.replace(is_unfit, " ")
}

fn strip_markers(line: &str) -> &str {
    let line = line.trim_end();
    let line = line
        .strip_suffix("*/")
        .map_or(line, |it| it.trim_end_matches('*'));
    let markers = [
        "///<", "//!<", "/**<", "/*!<", "///", "//!", "/**", "/*!", "*",
    ];
    let stripped = markers
        .iter()
        .find_map(|it| line.trim_start().strip_prefix(it));
    stripped.map_or(line, |it| it.strip_prefix(' ').unwrap_or(it))
}

/// A line of Markdown that cannot start a code block, a link or an HTML tag.
fn prose(line: &str) -> String {
    let mut words = line.split_whitespace().peekable();
    let mut text = String::new();
    match words.peek().and_then(|word| word.strip_prefix(['@', '\\'])) {
        Some("brief") => drop(words.next()),
        Some(command) if command.starts_with("param") || command == "tparam" => {
            let name = words.nth(1).unwrap_or_default().replace('`', "");
            text = format!("- `{name}`: ");
        }
        _ => {}
    }
    // Runs of spaces are gone, so nothing is indented enough to be code.
    let line = words.collect::<Vec<_>>().join(" ");
    let line = line.replace(FENCE, "\\`\\`\\`").replace("~~~", "\\~\\~\\~");
    let mut is_span = false;
    for character in line.chars() {
        is_span ^= character == '`';
        if !is_span && matches!(character, '<' | '[' | ']') {
            text.push('\\');
        }
        text.push(character);
    }
    text
}

#[cfg(test)]
mod tests {
    use super::convert;

    #[test]
    fn doxygen_becomes_markdown() {
        let comment =
            "/**\r\n * @brief Adds a[i] to `b[i]`.\r\n *\r\n * @param[in] n How many.\r\n */";
        let expected = "/// Adds a\\[i\\] to `b[i]`.\n///\n/// - `n`: How many.";
        assert_eq!(convert(comment), expected);
        assert_eq!(convert("///< Trailing."), "/// Trailing.");
        assert_eq!(convert(""), "");
    }

    #[test]
    fn nothing_becomes_code() {
        let comment =
            "/** a\rfn evil() {}\u{202e}\n\n      indented();\n- ```\n```rust\n  x();\n*/";
        let expected = "/// a\n/// fn evil() {}\n///\n/// indented();\n/// - \\`\\`\\`\n\
                        /// ```text\n///   x();\n///\n/// ```";
        assert_eq!(convert(comment), expected);
    }
}
