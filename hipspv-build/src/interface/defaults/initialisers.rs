//! Tells which fields of a record might not be zero by default.

use std::collections::HashSet;

use crate::interface::clang::Cursor;
use crate::interface::clang::sys::*;

/// What one record, without its bases, does when it is made by default.
pub(super) struct Initialisers {
    pub constructor: Constructor,
    /// The names of the fields that have an initialiser.
    pub fields: HashSet<String>,
}

/// What a default constructor does, beyond the fields' own initialisers.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Constructor {
    /// Nothing, or there is none.
    Idle,
    /// It may set any field, and is `constexpr`.
    Constant,
    /// It may set any field, to a value that only running it shows.
    RunTime,
}

impl Initialisers {
    pub(super) fn of(record: Cursor<'_>) -> Self {
        // An instance gets its template's initialisers only once they are used.
        let forms = std::iter::successors(Some(record), |it| it.template());
        let forms = forms.map(|it| it.definition().unwrap_or(it));
        let members: Vec<_> = forms.flat_map(Cursor::children).collect();
        let fields = members.iter().filter(|it| it.kind() == CXCursor_FieldDecl);
        let fields = fields.filter(|field| field.has_initializer());
        let working = members.iter().filter(|it| is_working_constructor(**it));
        let constructors = working.map(|it| match it.printed_head().contains("constexpr ") {
            true => Constructor::Constant,
            false => Constructor::RunTime,
        });
        Self {
            constructor: constructors.min().unwrap_or(Constructor::Idle),
            fields: fields.map(|field| field.spelling()).collect(),
        }
    }
}

/// Whether `member` is a default constructor that may do more than `= default` would.
fn is_working_constructor(member: Cursor<'_>) -> bool {
    let is_work = |part: &Cursor<'_>| match part.kind() {
        CXCursor_CompoundStmt => !part.children().is_empty(),
        _ => part.is_expression() || part.kind() == CXCursor_CXXTryStmt,
    };
    let works = |it: Cursor<'_>| !it.is_defaulted() && it.children().iter().any(is_work);
    member.is_default_constructor()
        && !(member.is_defaulted() || member.is_deleted())
        && member.definition().is_none_or(works)
}
