//! Finds what a compile depends on without reading it: the clock, and files whose existence it
//! tests.
//!
//! Clang reports neither, so this looks at the user's text. It assumes that any branch may be taken
//! and any definition of a macro may apply, so it can find too many dependencies but not too few.

use std::collections::{BTreeSet, HashMap, HashSet};

use crate::includes;

const CLOCK_MACROS: [&str; 3] = ["__DATE__", "__TIME__", "__TIMESTAMP__"];
const QUERIES: [&str; 3] = ["__has_include", "__has_include_next", "__has_embed"];

/// The files that some preprocessor directives test for or embed.
#[derive(Debug, Default)]
pub(super) struct Hints {
    /// The names that may reach `__has_include`.
    pub(super) headers: BTreeSet<String>,
    /// The names that may reach `#embed` or `__has_embed`.
    pub(super) resources: BTreeSet<String>,
    /// Whether macros put together the name of a file that is tested for, so that it is not known.
    pub(super) asks_for_unknown: bool,
    /// Whether macros put together the name of a file that is embedded, so that it is not known.
    pub(super) embeds_unknown: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Token<'a> {
    Word(&'a str),
    Quoted(&'a str),
    Angled(&'a str),
    Other(char),
}

/// The tokens that follow the name in each definition of each macro.
type Macros<'a> = HashMap<&'a str, Vec<Vec<Token<'a>>>>;

/// Whether `texts` may expand a macro that tells the time. `defines` are those of `-D` flags.
pub(super) fn reads_clock(texts: &[String], defines: &[String]) -> bool {
    let is_used = |name: &str| texts.iter().any(|text| text.contains(name));
    let tells_time = |define: &&String| CLOCK_MACROS.iter().any(|name| define.contains(name));
    let aliases = defines.iter().filter(tells_time);
    let aliases = aliases.filter_map(|define| define.split(['=', '(']).next());
    CLOCK_MACROS.into_iter().chain(aliases).any(is_used)
}

impl Hints {
    /// Reads `texts`, and the `defines` of `-D` flags.
    pub(super) fn of(texts: &[String], defines: &[String]) -> Self {
        let mut hints = Self::default();
        let is_relevant = |text: &String| text.contains("__has_include") || text.contains("embed");
        if !texts.iter().chain(defines).any(is_relevant) {
            return hints;
        }
        let flags = defines.iter();
        let flags = flags.map(|define| format!("#define {}", define.replacen('=', " ", 1)));
        let joined = texts.iter();
        let joined = joined.map(|text| text.replace("\\\r\n", "").replace("\\\n", ""));
        let texts: Vec<_> = joined.chain(flags).collect();

        let (mut macros, mut uses) = (Macros::new(), Vec::new());
        let lines = texts.iter().flat_map(|text| text.lines());
        for directive in lines.filter_map(|line| line.trim_start().strip_prefix('#')) {
            let tokens = tokens(directive);
            match tokens[..] {
                [Token::Word("define"), Token::Word(name), ref body @ ..] => {
                    macros.entry(name).or_default().push(body.to_vec());
                }
                [Token::Word("if" | "elif" | "embed"), ..] => uses.push(tokens),
                _ => {}
            }
        }
        for directive in &uses {
            hints.add(&reachable(directive, &macros), &macros);
        }
        hints
    }

    /// Records the files that one directive names. `tokens` are the directive's own, followed by
    /// those of the macros that it may expand.
    fn add(&mut self, tokens: &[Token<'_>], macros: &Macros<'_>) {
        let is_embed = tokens[0] == Token::Word("embed");
        let is_query = |token| matches!(token, Token::Word(word) if QUERIES.contains(&word));
        let starts = (0..tokens.len()).filter(|at| is_query(tokens[*at]));
        let mut operands: Vec<_> = starts.map(|at| tokens.get(at + 2)).collect();
        operands.extend(is_embed.then(|| tokens.get(1)));
        if operands.is_empty() {
            return;
        }

        let names = tokens.iter().filter_map(|token| match token {
            Token::Quoted(name) | Token::Angled(name) => Some((*name).to_owned()),
            _ => None,
        });
        if is_embed || tokens.contains(&Token::Word("__has_embed")) {
            self.resources.extend(names.clone());
        }
        self.headers.extend(names);

        let is_written =
            |it: Option<&Token<'_>>| matches!(it, Some(Token::Quoted(_) | Token::Angled(_)));
        let builds_name = |token: &Token<'_>| match token {
            Token::Other('#') => true,
            Token::Angled(name) => name.split(is_separator).any(|it| macros.contains_key(it)),
            _ => false,
        };
        if !operands.into_iter().all(is_written) && tokens.iter().any(builds_name) {
            self.embeds_unknown |= is_embed;
            self.asks_for_unknown |= !is_embed;
        }
    }
}

/// The tokens of a directive, followed by those of every macro that it can expand, directly or not.
/// A macro that is only tested with `defined` is left out.
fn reachable<'a>(directive: &[Token<'a>], macros: &Macros<'a>) -> Vec<Token<'a>> {
    let (mut pending, mut found, mut seen) = (vec![directive], Vec::new(), HashSet::new());
    while let Some(tokens) = pending.pop() {
        let mut tokens = tokens.iter().copied();
        while let Some(token) = tokens.next() {
            match token {
                Token::Word("defined") => _ = tokens.find(|it| matches!(it, Token::Word(_))),
                Token::Word(word) if seen.insert(word) => {
                    pending.extend(macros.get(word).into_iter().flatten().map(Vec::as_slice));
                }
                _ => {}
            }
            found.push(token);
        }
    }
    found
}

fn is_separator(character: char) -> bool {
    !character.is_alphanumeric() && character != '_'
}

/// Splits one line, without its comments.
fn tokens(mut text: &str) -> Vec<Token<'_>> {
    let mut tokens = Vec::new();
    loop {
        text = text.trim_start();
        if let Some(comment) = text.strip_prefix("/*") {
            text = comment.split_once("*/").map_or("", |(_, rest)| rest);
            continue;
        }
        let Some(first) = text.chars().next().filter(|_| !text.starts_with("//")) else {
            return tokens;
        };
        // In a condition, `<` starts a header's name only after `(` or `,`. Elsewhere it is a
        // comparison.
        let compares = matches!(tokens[..], [Token::Word("if" | "elif"), ..])
            && !matches!(tokens.last(), Some(Token::Other('(' | ',')));
        let token;
        (token, text) = match (includes::header_name(text), text.find(is_separator)) {
            (Some((name, rest)), _) if first == '"' => (Token::Quoted(name), rest),
            (Some((name, rest)), _) if !compares && !name.contains(['(', '&', '|']) => {
                (Token::Angled(name), rest)
            }
            (_, Some(0)) => (Token::Other(first), &text[first.len_utf8()..]),
            (_, end) => {
                let (word, rest) = text.split_at(end.unwrap_or(text.len()));
                (Token::Word(word), rest)
            }
        };
        tokens.push(token);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn hints(text: &str) -> Hints {
        Hints::of(&[text.to_owned()], &["FLAG=\"flag.h\"".to_owned()])
    }

    #[test]
    fn names_are_followed_through_macros_and_flags() {
        let found = hints(
            "#define HAS(x) \\\n __has_include(x) // #1\n#define A B\n#define B <a/b.h>\n\
             #define OTHER \"other.h\"\n#if 1 < 2 && HAS(A) > 0\n# elif __has_embed(FLAG)\n",
        );
        assert_eq!(Vec::from_iter(found.headers), ["a/b.h", "flag.h"]);
        assert_eq!(Vec::from_iter(found.resources), ["flag.h"]);
        assert!(!found.asks_for_unknown);
    }

    #[test]
    fn only_a_name_that_is_put_together_is_unknown() {
        let is_unknown = |condition: &str| {
            let macros = "#define STR(x) #x\n#define DIR a\n#define IN_DIR <DIR/b.h>\n";
            hints(&format!("{macros}#if {condition}\n")).asks_for_unknown
        };
        assert!(is_unknown("__has_include(STR(a.h))"));
        assert!(is_unknown("__has_include(IN_DIR)"));
        assert!(!is_unknown("__has_include(<DIR/b.h>) && STR(1)"));
        assert!(!is_unknown("defined(STR) && __has_include(UNDEFINED)"));
    }
}
