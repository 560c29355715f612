//! Where a function or variable lives, and whether it makes a source need a host pass.

use super::clang::Cursor;
use super::clang::sys::*;
use super::names;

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

pub(super) fn is_function(cursor: Cursor<'_>) -> bool {
    matches!(
        cursor.kind(),
        CXCursor_FunctionDecl
            | CXCursor_CXXMethod
            | CXCursor_Constructor
            | CXCursor_Destructor
            | CXCursor_ConversionFunction
    )
}

/// Stands for all instances of a template, or of a member of one: libclang hides those that are
/// used but not defined.
pub(super) fn template_name(template: Cursor<'_>) -> String {
    format!("template {}", names::of(template))
}

/// The templates whose instances may be in another source: those that have no definition here or,
/// since libclang hides `extern template` too, all of them if the source `has_extern` ones.
pub(super) fn open_templates(declarations: &[Cursor<'_>], has_extern: bool) -> Vec<String> {
    let templates = declarations.iter().flat_map(|&cursor| match cursor.kind() {
        CXCursor_FunctionTemplate => vec![cursor],
        CXCursor_ClassTemplate => cursor.children_where(is_function),
        _ => Vec::new(),
    });
    let open = templates.filter(|it| has_extern || it.definition().is_none());
    open.map(template_name).collect()
}

/// Whether a declaration, valid or not, is a reason for a host pass.
pub(super) fn is_host_code(cursor: Cursor<'_>) -> bool {
    if !(is_function(cursor) || cursor.kind() == CXCursor_VarDecl) || !cursor.is_definition() {
        return false;
    }
    let attributes = Attributes::of(cursor);
    let is_hosts_alone = !(attributes.kernel || attributes.device || attributes.shared);
    match cursor.kind() {
        _ if cursor.is_invalid() => is_hosts_alone && is_external(cursor),
        CXCursor_VarDecl => is_hosts_alone && variable_is_reachable(cursor),
        _ if is_hosts_alone => function_is_reachable(cursor, attributes),
        _ => is_c_entry_point(cursor, attributes),
    }
}

/// Whether a definition is of an `extern "C"` function that the host can call from outside.
pub(super) fn is_c_entry_point(function: Cursor<'_>, attributes: Attributes) -> bool {
    let runs_on_host = attributes.host || !(attributes.device || attributes.kernel);
    runs_on_host && is_external(function) && !function.is_inline() && {
        // On Mach-O the symbol has a leading underscore.
        let (name, symbol) = (function.spelling(), function.symbol());
        name != "main" && (symbol == name || symbol.strip_prefix('_') == Some(&name))
    }
}

/// Whether a definition of a host function can be called from outside, or runs by itself.
fn function_is_reachable(function: Cursor<'_>, attributes: Attributes) -> bool {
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
fn variable_is_reachable(variable: Cursor<'_>) -> bool {
    let is_const = variable.ty().canonical().is_const();
    if is_const && variable.printed().contains("constexpr ") {
        return false;
    }
    let calls = |it: Cursor<'_>| it.contains(&[CXCursor_CallExpr, CXCursor_CXXNewExpr]);
    let is_folded = is_const && variable.evaluate().is_some();
    let runs_code = variable.initializer().is_some_and(calls) || !variable.ty().is_pod();
    is_external(variable) || runs_code && !is_folded
}
