//! Where a function or variable lives, and whether it makes a source need a host pass.

use clang_sys::*;

use super::clang::Cursor;

/// The attributes that are written on a declaration.
#[derive(Clone, Copy, Default)]
pub(super) struct Attributes {
    /// `__global__`.
    pub kernel: bool,
    /// `__device__` or `__constant__`.
    pub device: bool,
    pub host: bool,
    pub shared: bool,
    /// Any that libclang does not name.
    pub others: bool,
}

impl Attributes {
    pub(super) fn of(declaration: Cursor<'_>) -> Self {
        let mut attributes = Self::default();
        for child in declaration.children() {
            match child.kind() {
                CXCursor_CUDAGlobalAttr => attributes.kernel = true,
                CXCursor_CUDADeviceAttr | CXCursor_CUDAConstantAttr => attributes.device = true,
                CXCursor_CUDAHostAttr => attributes.host = true,
                CXCursor_CUDASharedAttr => attributes.shared = true,
                CXCursor_UnexposedAttr => attributes.others = true,
                _ => {}
            }
        }
        attributes
    }
}

pub(super) fn is_external(declaration: Cursor<'_>) -> bool {
    declaration.linkage() == CXLinkage_External
}

pub(super) fn is_internal(declaration: Cursor<'_>) -> bool {
    matches!(
        declaration.linkage(),
        CXLinkage_Internal | CXLinkage_UniqueExternal
    )
}

/// Whether a function's symbol is its name, apart from Mach-O's leading underscore.
pub(super) fn is_extern_c(function: Cursor<'_>) -> bool {
    let (name, symbol) = (function.spelling(), function.symbol());
    name != "main" && (symbol == name || symbol.strip_prefix('_') == Some(&name))
}

/// Whether a definition of a host function can be called from outside, or runs by itself.
pub(super) fn function_is_reachable(function: Cursor<'_>, attributes: Attributes) -> bool {
    let runs_by_itself = || {
        let head = function.printed_head();
        let forms = [
            "((constructor",
            "((destructor",
            "::constructor",
            "::destructor",
        ];
        forms.iter().any(|form| head.contains(form))
    };
    is_external(function) && !function.is_inline() || attributes.others && runs_by_itself()
}

/// Whether a definition of a host variable can be used from outside, or runs code at startup.
pub(super) fn variable_is_reachable(variable: Cursor<'_>) -> bool {
    let is_const = variable.ty().canonical().is_const();
    if is_const && variable.printed().contains("constexpr ") {
        return false;
    }
    let calls = |it: Cursor<'_>| it.contains(&[CXCursor_CallExpr, CXCursor_CXXNewExpr]);
    let is_folded = is_const && variable.evaluate().is_some();
    let runs_code = variable.initializer().is_some_and(calls) || !variable.ty().is_pod();
    is_external(variable) || runs_code && !is_folded
}
