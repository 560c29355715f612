//! Declarations, expressions and directives.

use std::ffi::{CStr, c_uint};
use std::marker::PhantomData;
use std::{ptr, slice};

use super::sys::*;
use super::unit::Unit;
use super::{File, FromRaw, Ty, accessors, call, library};

/// A node of a [`Unit`]'s syntax tree.
#[derive(Clone, Copy)]
pub(crate) struct Cursor<'u> {
    pub(super) raw: CXCursor,
    lifetime: PhantomData<&'u Unit>,
}

/// The value of a constant expression.
pub(crate) enum Evaluation {
    Integer(i128),
    Float(f64),
    /// A string literal, up to its first NUL.
    Text(Vec<u8>),
}

impl FromRaw<CXCursor> for Cursor<'_> {
    fn from_raw(raw: CXCursor) -> Self {
        Self {
            raw,
            lifetime: PhantomData,
        }
    }
}

impl FromRaw<CXCursor> for Option<Cursor<'_>> {
    fn from_raw(raw: CXCursor) -> Self {
        let invalid = CXCursor_InvalidFile..=CXCursor_InvalidCode;
        (!invalid.contains(&raw.kind)).then(|| Cursor::from_raw(raw))
    }
}

impl<'u> Cursor<'u> {
    accessors! {
        spelling() -> String = clang_getCursorSpelling;
        symbol() -> String = clang_Cursor_getMangling;
        /// A name for a declaration that is the same in every unit.
        usr() -> String = clang_getCursorUSR;
        comment() -> String = clang_Cursor_getRawCommentText;
        ty() -> Ty<'u> = clang_getCursorType;
        aliased_type() -> Ty<'u> = clang_getTypedefDeclUnderlyingType;
        enum_integer_type() -> Ty<'u> = clang_getEnumDeclIntegerType;
        signed_value() -> i64 = clang_getEnumConstantDeclValue;
        unsigned_value() -> u64 = clang_getEnumConstantDeclUnsignedValue;
        parent() -> Option<Self> = clang_getCursorSemanticParent;
        definition() -> Option<Self> = clang_getCursorDefinition;
        referenced() -> Option<Self> = clang_getCursorReferenced;
        /// The template, or the member of one, that this is an instance of.
        template() -> Option<Self> = clang_getSpecializedCursorTemplate;
        initializer() -> Option<Self> = clang_Cursor_getVarDeclInitializer;
        parameter_count() -> Option<u64> = clang_Cursor_getNumArguments;
        parameter(index: c_uint) -> Self = clang_Cursor_getArgument;
        template_argument_count() -> Option<u64> = clang_Cursor_getNumTemplateArguments;
        template_argument_kind(index: c_uint) -> CXTemplateArgumentKind =
            clang_Cursor_getTemplateArgumentKind;
        template_argument_type(index: c_uint) -> Ty<'u> = clang_Cursor_getTemplateArgumentType;
        template_argument_signed(index: c_uint) -> i64 = clang_Cursor_getTemplateArgumentValue;
        template_argument_unsigned(index: c_uint) -> u64 =
            clang_Cursor_getTemplateArgumentUnsignedValue;
        bit_offset() -> Option<u64> = clang_Cursor_getOffsetOfField;
        bit_width() -> Option<u64> = clang_getFieldDeclBitWidth;
        linkage() -> CXLinkageKind = clang_getCursorLinkage;
        is_definition() -> bool = clang_isCursorDefinition;
        is_invalid() -> bool = clang_isInvalidDeclaration;
        is_inline() -> bool = clang_Cursor_isFunctionInlined;
        is_inline_namespace() -> bool = clang_Cursor_isInlineNamespace;
        /// Whether a namespace or type has no name, not even through a typedef.
        is_anonymous() -> bool = clang_Cursor_isAnonymous;
        /// Whether this is a struct or union whose fields belong to the one around it.
        is_anonymous_member() -> bool = clang_Cursor_isAnonymousRecordDecl;
        is_function_like_macro() -> bool = clang_Cursor_isMacroFunctionLike;
        is_virtual_base() -> bool = clang_isVirtualBase;
        is_virtual() -> bool = clang_CXXMethod_isVirtual;
        is_defaulted() -> bool = clang_CXXMethod_isDefaulted;
        is_deleted() -> bool = clang_CXXMethod_isDeleted;
        is_default_constructor() -> bool = clang_CXXConstructor_isDefaultConstructor;
        is_copy_constructor() -> bool = clang_CXXConstructor_isCopyConstructor;
        is_move_constructor() -> bool = clang_CXXConstructor_isMoveConstructor;
        location() -> CXSourceLocation = clang_getCursorLocation;
        unit() -> CXTranslationUnit = clang_Cursor_getTranslationUnit;
    }

    pub(crate) fn kind(self) -> CXCursorKind {
        self.raw.kind
    }

    pub(crate) fn is_expression(self) -> bool {
        (CXCursor_UnexposedExpr..CXCursor_UnexposedStmt).contains(&self.kind())
    }

    pub(crate) fn children(self) -> Vec<Self> {
        self.children_where(|_| true)
    }

    pub(crate) fn children_of_kind(self, kind: CXCursorKind) -> Vec<Self> {
        self.children_where(|child| child.kind() == kind)
    }

    pub(crate) fn children_where(self, keep: impl Fn(Self) -> bool) -> Vec<Self> {
        let mut children = Vec::new();
        self.visit(&mut |child| {
            if keep(child) {
                children.push(child);
            }
            CXChildVisit_Continue
        });
        children
    }

    /// Whether this or any node below it has one of `kinds`.
    pub(crate) fn contains(self, kinds: &[CXCursorKind]) -> bool {
        kinds.contains(&self.kind())
            || self.visit(&mut |child| match kinds.contains(&child.kind()) {
                true => CXChildVisit_Break,
                false => CXChildVisit_Recurse,
            })
    }

    /// The declarations that the nodes below this one name or call, in their order.
    pub(crate) fn references(self) -> Vec<Self> {
        let kinds = [
            CXCursor_DeclRefExpr,
            CXCursor_MemberRefExpr,
            CXCursor_CallExpr,
            CXCursor_TypeRef,
        ];
        let mut found = Vec::new();
        self.visit(&mut |child| {
            if kinds.contains(&child.kind()) {
                found.extend(child.referenced());
            }
            CXChildVisit_Recurse
        });
        found
    }

    /// Tells a declaration from every other in its unit.
    pub(crate) fn identity(self) -> usize {
        self.raw.data[0].addr()
    }

    /// Returns whether `visitor` broke off.
    fn visit(self, mut visitor: &mut dyn FnMut(Self) -> CXChildVisitResult) -> bool {
        type Visitor<'a> = &'a mut dyn FnMut(Cursor<'_>) -> CXChildVisitResult;
        extern "C" fn relay(
            child: CXCursor,
            _: CXCursor,
            data: CXClientData,
        ) -> CXChildVisitResult {
            // SAFETY: `data` is the visitor below, and `child` is from the unit that it expects.
            let visitor = unsafe { &mut *data.cast::<Visitor<'_>>() };
            visitor(Cursor::from_raw(child))
        }
        // SAFETY: the unit is alive, and `relay` is not called after this returns.
        unsafe {
            call!(clang_visitChildren(
                self.raw,
                relay,
                (&raw mut visitor).cast()
            )) != 0
        }
    }

    /// The file in which this is written, or in which the macro that makes it is used.
    pub(crate) fn file(self) -> Option<File<'u>> {
        File::new(self.unit(), expansion(self.location()).0)
    }

    /// Whether this is written in a file that is not a system header.
    pub(crate) fn is_users(self) -> bool {
        // SAFETY: the lifetime keeps the unit alive.
        unsafe {
            call!(clang_Location_isInSystemHeader(self.location())) == 0 && self.file().is_some()
        }
    }

    /// The file that an `#include` found.
    pub(crate) fn included_file(self) -> Option<File<'u>> {
        // SAFETY: the lifetime keeps the unit alive.
        File::new(self.unit(), unsafe {
            call!(clang_getIncludedFile(self.raw))
        })
    }

    /// The offset of a base within `derived`, in bits. libclang tells it from version 20.
    pub(crate) fn base_bit_offset(self, derived: Self) -> Option<u64> {
        // SAFETY: the function is there, and the lifetime keeps the unit alive.
        let offset = || unsafe { call!(clang_getOffsetOfBase(derived.raw, self.raw)) };
        Option::from_raw(
            library::active()
                .clang_getOffsetOfBase
                .is_some()
                .then(offset)?,
        )
    }

    /// The declaration as clang prints it, with macros expanded.
    pub(crate) fn printed(self) -> String {
        self.print(&[])
    }

    /// Like [`Self::printed`], without a function's body.
    pub(crate) fn printed_head(self) -> String {
        self.print(&[CXPrintingPolicy_TerseOutput])
    }

    /// Whether a field has a default member initialiser.
    pub(crate) fn has_initializer(self) -> bool {
        self.printed() != self.print(&[CXPrintingPolicy_SuppressInitializers])
    }

    fn print(self, properties: &[CXPrintingPolicyProperty]) -> String {
        // SAFETY: the lifetime keeps the unit alive, and the policy is freed after its last use.
        unsafe {
            let policy = call!(clang_getCursorPrintingPolicy(self.raw));
            for &property in properties {
                call!(clang_PrintingPolicy_setProperty(policy, property, 1));
            }
            call!(clang_PrintingPolicy_setProperty(
                policy,
                CXPrintingPolicy_AnonymousTagLocations,
                0
            ));
            let text = String::from_raw(call!(clang_getCursorPrettyPrinted(self.raw, policy)));
            call!(clang_PrintingPolicy_dispose(policy));
            text
        }
    }

    /// The value of an expression, or that a variable or field is initialised with, if it is a
    /// number or a string.
    pub(crate) fn evaluate(self) -> Option<Evaluation> {
        // SAFETY: the lifetime keeps the unit alive, and the result is freed after its last use.
        unsafe {
            let result = call!(clang_Cursor_Evaluate(self.raw));
            if result.is_null() {
                return None;
            }
            let value = match call!(clang_EvalResult_getKind(result)) {
                CXEval_Int if call!(clang_EvalResult_isUnsignedInt(result)) != 0 => Some(
                    Evaluation::Integer(call!(clang_EvalResult_getAsUnsigned(result)).into()),
                ),
                CXEval_Int => Some(Evaluation::Integer(
                    call!(clang_EvalResult_getAsLongLong(result)).into(),
                )),
                CXEval_Float => Some(Evaluation::Float(call!(clang_EvalResult_getAsDouble(
                    result
                )))),
                CXEval_StrLiteral => {
                    let text = CStr::from_ptr(call!(clang_EvalResult_getAsStr(result)));
                    Some(Evaluation::Text(text.to_bytes().to_vec()))
                }
                _ => None,
            };
            call!(clang_EvalResult_dispose(result));
            value
        }
    }

    /// The tokens that are written for this node, without comments.
    pub(crate) fn tokens(self) -> Vec<String> {
        let unit = self.unit();
        let (mut tokens, mut count) = (ptr::null_mut(), 0);
        // SAFETY: the lifetime keeps the unit alive, and the tokens are freed after their last use.
        unsafe {
            let extent = call!(clang_getCursorExtent(self.raw));
            let [start, end] = [
                call!(clang_getRangeStart(extent)),
                call!(clang_getRangeEnd(extent)),
            ]
            .map(expansion)
            .map(|(file, offset)| call!(clang_getLocationForOffset(unit, file, offset)));
            let range = call!(clang_getRange(start, end));
            call!(clang_tokenize(unit, range, &raw mut tokens, &raw mut count));
            if tokens.is_null() {
                return Vec::new();
            }
            let spellings = (slice::from_raw_parts(tokens, count as usize).iter())
                .filter(|token| call!(clang_getTokenKind(**token)) != CXToken_Comment)
                .map(|token| String::from_raw(call!(clang_getTokenSpelling(unit, *token))))
                .collect();
            call!(clang_disposeTokens(unit, tokens, count));
            spellings
        }
    }
}

/// The file and offset of a location of a live unit, or of the macro use that it comes from.
fn expansion(location: CXSourceLocation) -> (CXFile, c_uint) {
    let (mut file, mut offset, unused) = (ptr::null_mut(), 0, ptr::null_mut());
    // SAFETY: each output is null or points to a local.
    unsafe {
        call!(clang_getExpansionLocation(
            location,
            &raw mut file,
            unused,
            unused,
            &raw mut offset
        ))
    };
    (file, offset)
}
