//! Finds words to tell apart the instances of a template that clang prints with the same name.
//! Clang's name leaves out the template arguments of a function that is itself an argument, and the
//! function around a local type. The mangled symbol has both.

use crate::digest::Digest;

/// The identifiers, integers and plain template arguments in `symbol` that `printed` lacks.
pub(super) fn missing_words(symbol: &str, printed: &str) -> Vec<String> {
    let mut words = words(symbol);
    for known in printed.split(|it: char| !it.is_alphanumeric() && it != '_') {
        if let Some(position) = words.iter().position(|word| word == known) {
            words.remove(position);
        }
    }
    words
}

/// A short digest of `symbol`, for when no words tell it apart.
pub(super) fn digest(symbol: &str) -> String {
    Digest::of(symbol).short()[..8].to_owned()
}

/// Picks the words out of an Itanium symbol without parsing it fully. A mistake only makes a name
/// less descriptive.
fn words(symbol: &str) -> Vec<String> {
    let mut words = Vec::new();
    let mut rest = symbol;
    while !rest.is_empty() {
        let (word, after) = next_word(rest).unwrap_or((None, ""));
        words.extend(word.filter(|it| !it.starts_with("_GLOBAL__N")));
        rest = after;
    }
    words
}

fn next_word(text: &str) -> Option<(Option<String>, &str)> {
    let past = |end| Some((None, text.split_once(end)?.1));
    let number = |text: &str| text.find(|it: char| !it.is_ascii_digit());
    match text.as_bytes() {
        [b'1'..=b'9', ..] => {
            let (length, rest) = text.split_at(number(text)?);
            let (name, rest) = rest.split_at_checked(length.parse().ok()?)?;
            Some((Some(name.to_owned()), rest))
        }
        [b'L', b'a'..=b'z', ..] => {
            let (value, rest) = text[2..].split_once('E')?;
            Some((Some(value.replace('n', "neg_")), rest))
        }
        [b'I', code @ b'a'..=b'z', ..] => Some((type_name(*code).map(str::to_owned), &text[2..])),
        // The digits in these parts of a mangled name are not the length of an identifier.
        [b'S' | b'T' | b'A' | b'E', b'0'..=b'9', b'_', ..] | [b'D', b'v' | b'F', ..] => past('_'),
        [b'_', b'0'..=b'9', ..] => Some((None, &text[2..])),
        [b'S' | b'T', b'_', ..] => past('_'),
        _ => Some((None, text.get(1..)?)),
    }
}

fn type_name(code: u8) -> Option<&'static str> {
    Some(match code {
        b'b' => "bool",
        b'c' => "char",
        b's' => "short",
        b'i' => "int",
        b'j' => "unsigned",
        b'l' => "long",
        b'f' => "float",
        b'd' => "double",
        _ => return None,
    })
}

#[cfg(test)]
mod tests {
    use super::missing_words;

    #[test]
    fn symbols_give_what_clang_does_not_print() {
        for (symbol, printed, missing) in [
            ("_Z3mapIXadL_Z5timesILin2EEffEEEvPf", "map<&times>", "neg_2"),
            ("_Z3mapIXadL_Z4halfIdEffEEEvPf", "map<&half>", "double"),
            ("_Z2tyIZ3onePfE1LEvS0_", "ty<L>", "one"),
        ] {
            assert_eq!(missing_words(symbol, printed), [missing]);
        }
    }
}
