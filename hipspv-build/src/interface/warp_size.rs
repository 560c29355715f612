//! Whether host code depends on `warpSize`, which is no constant if the targets' warps differ.

use std::collections::HashSet;

use super::clang::Cursor;
use super::clang::sys::*;
use super::linking::{self, Attributes};

/// Whether host code names it, itself or through the user's functions and constants.
pub(super) fn is_used_by_host(declarations: &[Cursor<'_>]) -> bool {
    let roots = declarations.iter().copied();
    let mut pending = Vec::from_iter(roots.filter(|&it| linking::is_host_code(it)));
    let mut seen = HashSet::new();
    while let Some(user) = pending.pop() {
        for used in user.references() {
            if !used.is_users() {
                if used.kind() == CXCursor_VarDecl && used.spelling() == "warpSize" {
                    return true;
                }
            } else if let Some(definition) = used.definition().filter(|&it| can_be_hosts(it))
                && seen.insert(definition.identity())
            {
                pending.push(definition);
            }
        }
    }
    false
}

fn can_be_hosts(definition: Cursor<'_>) -> bool {
    if linking::is_function(definition) {
        let attributes = Attributes::of(definition);
        return attributes.host || !(attributes.kernel || attributes.device);
    }
    matches!(
        definition.kind(),
        CXCursor_VarDecl
            | CXCursor_FieldDecl
            | CXCursor_EnumConstantDecl
            | CXCursor_FunctionTemplate
            | CXCursor_TypedefDecl
            | CXCursor_TypeAliasDecl
    ) && !Attributes::of(definition).kernel
}
