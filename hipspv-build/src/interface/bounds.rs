//! Finds a kernel's `__launch_bounds__`, which SPIR-V does not record.

use super::clang::Cursor;
use super::names;
use super::probe::substitute;

/// The C++ expression for the most threads that a block of `kernel` may have.
pub(super) fn expression(kernel: Cursor<'_>) -> Option<String> {
    if kernel.template_argument_count().is_none() {
        let head = kernel.printed_head();
        let (_, rest) = head.split_once("amdgpu_flat_work_group_size(")?;
        let (_, rest) = rest.split_once(", ")?;
        return Some(first_argument(rest).to_owned());
    }
    // clang prints no leading attribute of a template, so take the one that is written there.
    let attributes = kernel.children_of_kind(clang_sys::CXCursor_UnexposedAttr);
    let written = attributes.into_iter().find_map(|attribute| {
        let text = attribute.tokens().join(" ");
        Some(first_argument(text.strip_prefix("__launch_bounds__ ( ")?).to_owned())
    })?;
    let parameters = names::template_parameters(kernel);
    let arguments = names::template_arguments(kernel);
    Some(substitute(written.trim(), |word| {
        let index = parameters.iter().position(|it| it.spelling() == word)?;
        arguments.get(index)?.clone()
    }))
}

/// The text up to the first comma or closing bracket that is outside brackets.
fn first_argument(text: &str) -> &str {
    let mut depth = 0;
    let end = text.find(|character| {
        depth += i32::from(character == '(') - i32::from(character == ')');
        depth < 0 || depth == 0 && character == ','
    });
    &text[..end.unwrap_or(text.len())]
}
