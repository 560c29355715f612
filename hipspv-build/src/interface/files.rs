//! What the user's files say about headers and views.

use super::clang::sys::CXCursor_InclusionDirective;
use super::clang::{Cursor, File};
use crate::includes;

/// Parts of the names whose values depend on the view.
const VIEW_DEPENDENT: [&str; 4] = ["warpSize", "__AMDGCN", "__amdgcn_", "__HIP"];

/// The headers that the user's files ask for and that are the system's, but neither HIP's nor
/// freestanding. One that cannot be found counts.
pub(super) fn system_headers(cursors: &[Cursor<'_>]) -> Vec<String> {
    let includes = cursors.iter().filter(|cursor| {
        cursor.kind() == CXCursor_InclusionDirective
            && cursor.included_file().is_none_or(File::is_system_header)
    });
    let names = includes.map(|include| include.spelling());
    names.filter(|name| includes::needs_library(name)).collect()
}

/// Whether a system header is of some library that might have constants for each target.
pub(super) fn is_third_party(header: &str) -> bool {
    let common = [
        "assert.h", "math.h", "stdio.h", "stdlib.h", "string.h", "time.h",
    ];
    header.contains(['.', '/']) && !common.contains(&header)
}

/// Whether the text of the user's files could mean something else in another view.
///
/// libclang does not record a test of an undefined macro, so this looks at the text. It errs only
/// towards yes, which costs a parse of each view.
pub(super) fn may_vary_by_view(files: &[File<'_>]) -> bool {
    any_of_the_users(files, may_vary)
}

pub(super) fn have_extern_templates(files: &[File<'_>]) -> bool {
    any_of_the_users(files, |text| text.contains("extern template"))
}

pub(super) fn mention_warp_size(files: &[File<'_>]) -> bool {
    any_of_the_users(files, |text| text.contains("warpSize"))
}

fn any_of_the_users(files: &[File<'_>], test: fn(&str) -> bool) -> bool {
    let mut files = files.iter().filter(|file| !file.is_system_header());
    files.any(|file| test(&String::from_utf8_lossy(file.contents())))
}

fn may_vary(text: &str) -> bool {
    let mut directives = text.split('#').skip(1).map(str::trim_start).peekable();
    while let Some(directive) = directives.next() {
        let is_condition = ["if", "el", "/", "\\"].map(|start| directive.starts_with(start));
        let next = directives.peek().copied().unwrap_or_default();
        if is_condition.contains(&true) && !is_include_guard(directive, next) {
            return true;
        }
    }
    VIEW_DEPENDENT.iter().any(|name| text.contains(name))
}

/// Whether two directives in a row guard a header with a name that no compiler predefines.
fn is_include_guard(first: &str, second: &str) -> bool {
    fn operand<'a>(directive: &'a str, keyword: &str) -> Option<&'a str> {
        directive.strip_prefix(keyword)?.split_whitespace().next()
    }
    let tested = operand(first, "ifndef").filter(|name| !name.starts_with('_'));
    tested.is_some() && tested == operand(second, "define")
}

#[cfg(test)]
mod tests {
    use super::may_vary;

    #[test]
    fn only_conditions_and_target_constants_vary() {
        assert!(!may_vary("#ifndef A_H\r\n#define A_H\r\nint a;\n#endif"));
        assert!(!may_vary("#pragma once\n#include <hip/hip_runtime.h>"));
        assert!(may_vary("#  ifdef __gfx90a__\n#endif"));
        assert!(may_vary("#ifndef __gfx90a__\n#define __gfx90a__\n#endif"));
        assert!(may_vary("#ifndef A\n#define A\n#else\n#endif"));
        assert!(may_vary("struct Lanes { int lane[warpSize]; };"));
    }
}
