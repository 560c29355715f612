//! The tokens of LLVM's assembly, for sealing host code and for repairing device code.
//!
//! Clang prints each global, declaration and function header on a line of its own, and escapes
//! quotes and line breaks inside strings, so no token spans two lines.

/// What a [`Token`] is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Kind {
    /// `@name`: a function, variable or alias.
    Global,
    /// `$name`: a group of sections that the linker keeps one copy of.
    Comdat,
    /// A keyword, type, number or label.
    Word,
    /// A string, a local name, metadata or one character of punctuation.
    Other,
}

/// A piece of a line.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Token<'a> {
    pub(crate) kind: Kind,
    pub(crate) text: &'a str,
    /// Where the text starts in its line.
    pub(crate) start: usize,
}

impl<'a> Token<'a> {
    /// The name of a global or comdat, without its sigil and quotes. Escapes stay as they are.
    pub(crate) fn name(&self) -> &'a str {
        self.text[1..].trim_matches('"')
    }

    pub(crate) fn end(&self) -> usize {
        self.start + self.text.len()
    }
}

/// The tokens of `line`, up to its comment.
pub(crate) fn tokens(line: &str) -> impl Iterator<Item = Token<'_>> {
    let bytes = line.as_bytes();
    let mut end = 0;
    std::iter::from_fn(move || {
        let start = skip(bytes, end, |byte| byte == b' ' || byte == b'\t');
        let kind;
        (kind, end) = match *bytes.get(start)? {
            b';' => return None,
            b'@' => (Kind::Global, name_end(bytes, start + 1)),
            b'$' => (Kind::Comdat, name_end(bytes, start + 1)),
            b'%' | b'!' => (Kind::Other, name_end(bytes, start + 1)),
            b'"' => (Kind::Other, name_end(bytes, start)),
            byte if is_in_word(byte) => (Kind::Word, name_end(bytes, start)),
            _ => (Kind::Other, start + 1),
        };
        let text = &line[start..end];
        Some(Token { kind, text, start })
    })
}

/// The end of the string, or of the quoted or bare name, at `start`.
pub(crate) fn name_end(bytes: &[u8], start: usize) -> usize {
    match bytes.get(start) {
        Some(b'"') => bytes
            .len()
            .min(skip(bytes, start + 1, |byte| byte != b'"') + 1),
        _ => skip(bytes, start, is_in_word),
    }
}

fn skip(bytes: &[u8], mut at: usize, is_skipped: fn(u8) -> bool) -> usize {
    while at < bytes.len() && is_skipped(bytes[at]) {
        at += 1;
    }
    at
}

/// Whether `byte` can be part of a keyword, a number or a name without quotes.
pub(crate) fn is_in_word(byte: u8) -> bool {
    matches!(byte, b'a'..=b'z' | b'A'..=b'Z' | b'0'..=b'9' | b'_' | b'.' | b'$' | b'-' | 0x80..)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn names(line: &str, kind: Kind) -> Vec<&str> {
        let of_kind = tokens(line).filter(|token| token.kind == kind);
        of_kind.map(|token| token.name()).collect()
    }

    #[test]
    fn strings_comments_and_local_names_hide_no_symbols() {
        let line =
            r#"@a = global %"x@b$c" { c"@d; \22$e", ptr @"?f@@YA$Z", %g$h }, comdat($i) ; @j"#;
        assert_eq!(names(line, Kind::Global), ["a", "?f@@YA$Z"]);
        assert_eq!(names(line, Kind::Comdat), ["i"]);
    }

    #[test]
    fn every_cut_of_a_line_can_be_read() {
        let line = "@\"é\" = é !\"x\" %";
        for (end, _) in line.char_indices() {
            let text: String = tokens(&line[..end]).map(|token| token.text).collect();
            assert_eq!(text, line[..end].replace(' ', ""));
        }
    }
}
