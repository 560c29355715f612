//! Finds a kernel's `__launch_bounds__`, which SPIR-V does not record.
//!
//! libclang hides the arguments of the attribute that the macro stands for, but shows those of an
//! annotation, evaluated for each instance of a template. So one is read in place of the other.

use super::clang::sys::CXCursor_AnnotateAttr;
use super::clang::{Cursor, Evaluation};

const ANNOTATION: &str = "hipspv_bound";

/// The flags that make an annotation of each spelling of the attribute. Its `+0` makes a value
/// of a variable.
pub(super) fn flags() -> [String; 2] {
    ["", "__"].map(|ends| {
        format!(
            "-D{ends}amdgpu_flat_work_group_size{ends}(least,...)=\
             annotate(\"{ANNOTATION}\",(__VA_ARGS__)+0)"
        )
    })
}

/// The most threads that a block of `kernel` may have.
pub(super) fn max_threads(kernel: Cursor<'_>) -> Option<u32> {
    let annotations = kernel.children_of_kind(CXCursor_AnnotateAttr).into_iter();
    let ours = annotations.filter(|annotation| annotation.spelling() == ANNOTATION);
    let bounds = ours.filter_map(|it| match it.children().first()?.evaluate()? {
        Evaluation::Integer(threads) => u32::try_from(threads).ok(),
        _ => None,
    });
    bounds.min()
}
