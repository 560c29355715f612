//! Looks at `#include` lines, to choose what to precompile and where to watch for new headers. This
//! only scans text, so nothing that decides the meaning of a source relies on it.

use std::collections::BTreeSet;

use camino::{Utf8Path, Utf8PathBuf};

use crate::files;

pub(crate) const RUNTIME_HEADER: &str = "hip/hip_runtime.h";

/// The standard C headers. The C++ ones have no extension.
const C_HEADERS: &[&str] = &[
    "assert.h",
    "ctype.h",
    "errno.h",
    "float.h",
    "inttypes.h",
    "limits.h",
    "math.h",
    "stdarg.h",
    "stdbool.h",
    "stddef.h",
    "stdint.h",
    "stdio.h",
    "stdlib.h",
    "string.h",
    "time.h",
];

/// The standard headers that clang has itself, so that they need no C or C++ library.
const FREESTANDING: &[&str] = &[
    "float.h",
    "iso646.h",
    "limits.h",
    "stdalign.h",
    "stdarg.h",
    "stdbool.h",
    "stddef.h",
    "stdint.h",
];

/// How many levels of the user's own headers are searched for a preamble.
const MAX_DEPTH: usize = 4;

/// Every header name that follows `include`, `include_next` or `__has_include` in `text`.
pub(crate) fn mentioned(text: &str) -> BTreeSet<String> {
    let is_filler = |c: char| matches!(c, ' ' | '\t' | '(');
    text.split("include")
        .skip(1)
        .filter_map(|rest| {
            header_name(
                rest.trim_start_matches("_next")
                    .trim_start_matches(is_filler),
            )
        })
        .map(|(name, _)| name.to_owned())
        .collect()
}

/// Splits `<name>rest` or `"name"rest`.
pub(crate) fn header_name(text: &str) -> Option<(&str, &str)> {
    let close = match text.chars().next()? {
        '<' => '>',
        '"' => '"',
        _ => return None,
    };
    let (name, rest) = text[1..].split_once([close, '\n'])?;
    (!name.is_empty() && text[1 + name.len()..].starts_with(close)).then_some((name, rest))
}

/// The HIP and standard headers that a source includes before it does anything else. Reading
/// them ahead of the source cannot change what it means.
///
/// A header in one of the user's include `folders` is never among them, whatever its name: it
/// may have no guard, and its items belong in the bindings.
pub(crate) fn preamble(source: &Utf8Path, folders: &[Utf8PathBuf]) -> Vec<String> {
    let mut headers = Vec::new();
    extend_preamble(source, folders, 0, &mut headers);
    headers
}

fn extend_preamble(
    file: &Utf8Path,
    folders: &[Utf8PathBuf],
    depth: usize,
    headers: &mut Vec<String>,
) -> Option<()> {
    let text = files::read_text(file).ok()?;
    let mut rest = if depth == 0 { &text } else { skip_guard(&text) };
    loop {
        let operand = directive(rest, "include")?;
        let (name, after) = header_name(operand)?;
        let beside = file.with_file_name(name);
        if operand.starts_with('"') && beside.is_file() {
            // The source's preamble stops with that header's, because the rest of the header may do
            // anything.
            return (depth < MAX_DEPTH)
                .then(|| extend_preamble(&beside, folders, depth + 1, headers))?;
        }
        if !can_precompile(name, folders) {
            return None;
        }
        headers.push(name.to_owned());
        rest = after;
    }
}

/// Whether `name` is a HIP or standard header, and not one in the user's `folders`.
pub(crate) fn can_precompile(name: &str, folders: &[Utf8PathBuf]) -> bool {
    // People who are used to `hipcc` often pass ROCm's include folder with `-I`. Its headers are
    // still not theirs.
    let is_users =
        |folder: &Utf8PathBuf| folder.join(name).is_file() && !folder.join(RUNTIME_HEADER).exists();
    let is_standard = C_HEADERS.contains(&name) || !name.contains(['.', '/']);
    (is_standard || name.starts_with("hip/")) && !folders.iter().any(is_users)
}

/// Whether a system header needs a C or C++ library.
pub(crate) fn needs_library(name: &str) -> bool {
    !(name.starts_with("hip/") || name.starts_with("hipspv/") || FREESTANDING.contains(&name))
}

/// Skips `#pragma once`. An `#ifndef` is not skipped, because its first lines cannot show that it
/// is only an include guard.
fn skip_guard(text: &str) -> &str {
    let rest = directive(text, "pragma").and_then(|rest| rest.strip_prefix("once"));
    rest.unwrap_or(text)
}

/// What follows the directive `name`, if that is the first thing in `text`.
fn directive<'a>(text: &'a str, name: &str) -> Option<&'a str> {
    let blanks = [' ', '\t'];
    let rest = skip_comments(text)?
        .strip_prefix('#')?
        .trim_start_matches(blanks);
    Some(rest.strip_prefix(name)?.trim_start_matches(blanks))
}

fn skip_comments(mut text: &str) -> Option<&str> {
    loop {
        text = text.trim_start();
        if let Some(comment) = text.strip_prefix("//") {
            let (line, rest) = comment.split_once('\n')?;
            text = (!line.trim_end().ends_with('\\')).then_some(rest)?;
        } else if let Some(comment) = text.strip_prefix("/*") {
            text = comment.split_once("*/")?.1;
        } else {
            return Some(text);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn preamble_of(source: &str, header: &str) -> Vec<String> {
        let folder = tempfile::tempdir().unwrap();
        let folder = Utf8Path::from_path(folder.path()).unwrap();
        files::write(&folder.join("common.h"), header).unwrap();
        files::write(&folder.join("k.hip"), source).unwrap();
        preamble(&folder.join("k.hip"), &[])
    }

    #[test]
    fn a_preamble_ends_at_the_first_thing_that_could_affect_a_header() {
        let source = "\u{feff}// licence\r\n/* a\r\nb */ # include <hip/hip_runtime.h> // c\r\n\
                      #include \"math.h\"\r\n#define NDEBUG\r\n#include <cassert>\r\n";
        assert_eq!(preamble_of(source, ""), ["hip/hip_runtime.h", "math.h"]);
        assert!(preamble_of("// joined \\\n#include <vector>\n", "").is_empty());
        assert!(preamble_of("#include <table.def>\n#include <vector>\n", "").is_empty());
    }

    #[test]
    fn a_preamble_goes_into_the_first_header_and_not_past_it() {
        let source = "#include \"common.h\"\n#include <vector>\n";
        let header = "#pragma once\n#include <hip/hip_fp16.h>\nint x;\n";
        assert_eq!(preamble_of(source, header), ["hip/hip_fp16.h"]);
        assert!(preamble_of(source, "#include \"common.h\"\n").is_empty());
    }

    #[test]
    fn names_that_were_only_asked_about_are_mentioned() {
        let text = "#if __has_include( \"a.h\")\n#include_next <b/c.h>\n// include \"broken\n";
        assert_eq!(Vec::from_iter(mentioned(text)), ["a.h", "b/c.h"]);
    }
}
