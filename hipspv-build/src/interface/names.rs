//! The C++ names of declarations, free of paths and the same on every version of clang.

use super::Name;
use super::clang::sys::*;
use super::clang::{Cursor, Ty};

/// How a type with no name is written.
pub(super) const UNNAMED: &str = "(unnamed)";

/// The qualified name of a declaration. One from a system header keeps its namespaces in
/// [`Name::local`], so that they do not become modules.
pub(super) fn of(cursor: Cursor<'_>) -> Name {
    let is_users = cursor.is_users();
    let mut name = Name {
        namespace: Vec::new(),
        local: unqualified(cursor),
    };
    for scope in std::iter::successors(cursor.parent(), |scope| scope.parent()) {
        match scope.kind() {
            CXCursor_TranslationUnit | CXCursor_LinkageSpec | CXCursor_UnexposedDecl => {}
            CXCursor_Namespace if scope.is_anonymous() || scope.is_inline_namespace() => {}
            CXCursor_EnumDecl if scope.is_anonymous() => {}
            CXCursor_Namespace if is_users => name.namespace.insert(0, scope.spelling()),
            _ => name.local = format!("{}::{}", unqualified(scope), name.local),
        }
    }
    name
}

/// The spelling of a type with its typedefs resolved.
pub(super) fn of_type(ty: Ty<'_>) -> String {
    scrub(&ty.canonical().unqualified().spelling())
}

fn unqualified(cursor: Cursor<'_>) -> String {
    if cursor.is_anonymous() {
        return UNNAMED.to_owned();
    }
    let base = scrub(&cursor.spelling());
    if cursor.template_argument_count().is_none() {
        return base;
    }
    let arguments: Option<Vec<_>> = template_arguments(cursor).into_iter().collect();
    // libclang exposes only types and integers. Packs and the rest come from clang's printer.
    let arguments = arguments.map(|arguments| arguments.join(", "));
    let arguments = arguments.unwrap_or_else(|| printed_arguments(cursor, &base));
    format!("{base}<{arguments}>")
}

/// The parameters of the template that `instance` comes from.
pub(super) fn template_parameters(instance: Cursor<'_>) -> Vec<Cursor<'_>> {
    let mut template = instance.template();
    if let Some(partial) = template
        && partial.kind() == CXCursor_ClassTemplatePartialSpecialization
    {
        template = partial.template();
    }
    let kinds = CXCursor_TemplateTypeParameter..=CXCursor_TemplateTemplateParameter;
    let parameters = template.map(|it| it.children_where(|child| kinds.contains(&child.kind())));
    parameters.unwrap_or_default()
}

/// Each template argument that is a type or an integer, as C++ writes it.
pub(super) fn template_arguments(instance: Cursor<'_>) -> Vec<Option<String>> {
    let parameters = template_parameters(instance);
    let count = instance.template_argument_count().unwrap_or(0) as u32;
    let argument = |index| match instance.template_argument_kind(index) {
        CXTemplateArgumentKind_Type => {
            let ty = instance.template_argument_type(index);
            Some(scrub(&ty.canonical().spelling()))
        }
        CXTemplateArgumentKind_Integral => {
            let ty = parameters.get(index as usize)?.ty().canonical();
            Some(integer_argument(instance, index, ty))
        }
        _ => None,
    };
    (0..count).map(argument).collect()
}

fn integer_argument(instance: Cursor<'_>, index: u32, ty: Ty<'_>) -> String {
    let value = instance.template_argument_signed(index);
    match ty.kind() {
        CXType_Bool => (value != 0).to_string(),
        CXType_Char_U..=CXType_UInt128 => instance.template_argument_unsigned(index).to_string(),
        CXType_Enum => {
            let enumerators = ty.declaration().map(Cursor::children).unwrap_or_default();
            let mut enumerators = enumerators.into_iter();
            let named = enumerators
                .find(|it| it.kind() == CXCursor_EnumConstantDecl && it.signed_value() == value);
            named.map_or_else(|| value.to_string(), |named| of(named).to_string())
        }
        _ => value.to_string(),
    }
}

/// The text between the brackets of `base<…>` in the declaration as clang prints it.
fn printed_arguments(instance: Cursor<'_>, base: &str) -> String {
    let printed = match instance.kind() {
        CXCursor_FunctionDecl | CXCursor_CXXMethod => scrub(&instance.printed_head()),
        _ => of_type(instance.ty()),
    };
    let start = printed.split_once(&format!("{base}<"));
    let mut depth = 1;
    let characters = start.map_or("", |(_, rest)| rest).chars();
    let arguments = characters.take_while(|character| {
        depth += i32::from(*character == '<') - i32::from(*character == '>');
        depth > 0
    });
    arguments.collect()
}

/// Removes anonymous namespaces, and the paths that clang prints for unnamed types.
fn scrub(spelling: &str) -> String {
    let mut text = spelling.replace("(anonymous namespace)::", "");
    for marker in ["(lambda", "(unnamed ", "(anonymous"] {
        while let Some(start) = text.find(marker) {
            // A path may hold brackets of its own, but it ends in a column number.
            let mut ends = text[start..].match_indices(')').map(|(at, _)| start + at);
            let first = ends.clone().next().unwrap_or(text.len() - 1);
            let has_path = text[start..first].contains(" at ");
            let after_column = ends.find(|end| has_path && ends_in_position(&text[..*end]));
            text.replace_range(start..=after_column.unwrap_or(first), UNNAMED);
        }
    }
    text
}

fn ends_in_position(text: &str) -> bool {
    let mut parts = text.rsplit(':').take(2);
    parts.all(|part| part.parse::<u32>().is_ok())
}

#[cfg(test)]
mod tests {
    #[test]
    fn paths_are_scrubbed() {
        assert_eq!(
            super::scrub("P<(lambda at /a (2)/b.hip:3:14), (anonymous namespace)::S, (lambda)>"),
            "P<(unnamed), S, (unnamed)>"
        );
    }
}
