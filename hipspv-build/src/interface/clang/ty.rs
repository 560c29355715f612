//! Types as clang has them.

use std::ffi::c_uint;
use std::marker::PhantomData;

use super::sys::*;
use super::unit::Unit;
use super::{Cursor, FromRaw, accessors, call, library};

/// A type in a [`Unit`].
#[derive(Clone, Copy)]
pub(crate) struct Ty<'u> {
    raw: CXType,
    lifetime: PhantomData<&'u Unit>,
}

impl FromRaw<CXType> for Ty<'_> {
    fn from_raw(raw: CXType) -> Self {
        Self {
            raw,
            lifetime: PhantomData,
        }
    }
}

impl<'u> Ty<'u> {
    accessors! {
        /// For an unnamed type, this holds a path.
        spelling() -> String = clang_getTypeSpelling;
        canonical() -> Self = clang_getCanonicalType;
        unqualified() -> Self = clang_getUnqualifiedType;
        /// What an elaborated type such as `struct S` or `std::size_t` names.
        named() -> Self = clang_Type_getNamedType;
        pointee() -> Self = clang_getPointeeType;
        element() -> Self = clang_getElementType;
        element_count() -> Option<u64> = clang_getNumElements;
        result() -> Self = clang_getResultType;
        parameter_count() -> Option<u64> = clang_getNumArgTypes;
        parameter(index: c_uint) -> Self = clang_getArgType;
        declaration() -> Option<Cursor<'u>> = clang_getTypeDeclaration;
        size() -> Option<u64> = clang_Type_getSizeOf;
        align() -> Option<u64> = clang_Type_getAlignOf;
        is_const() -> bool = clang_isConstQualifiedType;
        is_variadic() -> bool = clang_isFunctionTypeVariadic;
        is_pod() -> bool = clang_isPODType;
    }

    pub(crate) fn kind(self) -> CXTypeKind {
        self.raw.kind
    }

    /// A number that is equal only for the same type, within one unit.
    pub(crate) fn identity(self) -> usize {
        self.canonical().raw.data[0].addr()
    }

    /// The fields that a record declares itself. Template instances have them, but no children.
    pub(crate) fn fields(self) -> Vec<Cursor<'u>> {
        // SAFETY: the lifetime keeps the unit alive.
        members(|push, data| unsafe { call!(clang_Type_visitFields(self.raw, push, data)) })
    }

    /// The direct bases of a record. libclang tells them from version 20.
    pub(crate) fn bases(self) -> Option<Vec<Cursor<'u>>> {
        library::active().clang_visitCXXBaseClasses?;
        // SAFETY: the lifetime keeps the unit alive.
        let visit = |push, data| unsafe { call!(clang_visitCXXBaseClasses(self.raw, push, data)) };
        Some(members(visit))
    }
}

/// The cursors that `visit` passes, with the data, to the visitor before it returns.
fn members<'u, R>(visit: impl FnOnce(CXFieldVisitor, CXClientData) -> R) -> Vec<Cursor<'u>> {
    extern "C" fn push(member: CXCursor, data: CXClientData) -> CXVisitorResult {
        // SAFETY: `data` is the vector below.
        unsafe { &mut *data.cast::<Vec<Cursor<'_>>>() }.push(Cursor::from_raw(member));
        CXVisit_Continue
    }
    let mut members = Vec::new();
    visit(push, (&raw mut members).cast());
    members
}
