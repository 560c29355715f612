//! The libclang functions that reading calls.

use std::ffi::{c_char, c_int, c_longlong, c_uint, c_ulonglong, c_void};

use libloading::Library;

use super::constants::*;
use super::types::*;

macro_rules! functions {
    ($($name:ident($($parameter:ty),*) $(-> $result:ty)?;)+) => {
        /// The functions of one libclang. Those that it is too old for are `None`.
        pub(crate) struct Functions {
            $(pub(crate) $name: Option<unsafe extern "C" fn($($parameter),*) $(-> $result)?>,)+
        }

        impl Functions {
            /// Looks up each function in `library`, which is a libclang.
            #[allow(clippy::missing_transmute_annotations, reason = "the fields have them")]
            pub(crate) fn find(library: &'static Library) -> Self {
                Self {$(
                    // SAFETY: the field has the function's type, and is `None` where the address
                    // is null. The library is never unloaded.
                    $name: unsafe { std::mem::transmute(address(library, stringify!($name))) },
                )+}
            }
        }

        #[test]
        fn the_signatures_are_those_of_clang_sys() {
            use std::any::{type_name, type_name_of_val};

            let theirs = clang_sys::Functions::default();
            let our_types = module_path!().replace("::functions", "::types");
            $(assert_eq!(
                type_name::<Option<unsafe extern "C" fn($($parameter),*) $(-> $result)?>>()
                    .replace(&our_types, "clang_sys"),
                type_name_of_val(&theirs.$name),
                stringify!($name),
            );)+
        }
    };
}

/// The address of the symbol `name`, or null.
fn address(library: &Library, name: &str) -> *mut c_void {
    // SAFETY: any symbol can be taken as an address.
    let symbol = unsafe { library.get::<*mut c_void>(name.as_bytes()) };
    symbol.map_or(std::ptr::null_mut(), |symbol| *symbol)
}

functions! {
    clang_createIndex(c_int, c_int) -> CXIndex;
    clang_Cursor_Evaluate(CXCursor) -> CXEvalResult;
    clang_Cursor_getArgument(CXCursor, c_uint) -> CXCursor;
    clang_Cursor_getMangling(CXCursor) -> CXString;
    clang_Cursor_getNumArguments(CXCursor) -> c_int;
    clang_Cursor_getNumTemplateArguments(CXCursor) -> c_int;
    clang_Cursor_getOffsetOfField(CXCursor) -> c_longlong;
    clang_Cursor_getRawCommentText(CXCursor) -> CXString;
    clang_Cursor_getTemplateArgumentKind(CXCursor, c_uint) -> CXTemplateArgumentKind;
    clang_Cursor_getTemplateArgumentType(CXCursor, c_uint) -> CXType;
    clang_Cursor_getTemplateArgumentUnsignedValue(CXCursor, c_uint) -> c_ulonglong;
    clang_Cursor_getTemplateArgumentValue(CXCursor, c_uint) -> c_longlong;
    clang_Cursor_getTranslationUnit(CXCursor) -> CXTranslationUnit;
    clang_Cursor_getVarDeclInitializer(CXCursor) -> CXCursor;
    clang_Cursor_isAnonymous(CXCursor) -> c_uint;
    clang_Cursor_isAnonymousRecordDecl(CXCursor) -> c_uint;
    clang_Cursor_isFunctionInlined(CXCursor) -> c_uint;
    clang_Cursor_isInlineNamespace(CXCursor) -> c_uint;
    clang_Cursor_isMacroFunctionLike(CXCursor) -> c_uint;
    clang_CXXConstructor_isCopyConstructor(CXCursor) -> c_uint;
    clang_CXXConstructor_isDefaultConstructor(CXCursor) -> c_uint;
    clang_CXXConstructor_isMoveConstructor(CXCursor) -> c_uint;
    clang_CXXMethod_isDefaulted(CXCursor) -> c_uint;
    clang_CXXMethod_isDeleted(CXCursor) -> c_uint;
    clang_CXXMethod_isVirtual(CXCursor) -> c_uint;
    clang_disposeDiagnostic(CXDiagnostic);
    clang_disposeIndex(CXIndex);
    clang_disposeString(CXString);
    clang_disposeTokens(CXTranslationUnit, *mut CXToken, c_uint);
    clang_disposeTranslationUnit(CXTranslationUnit);
    clang_EvalResult_dispose(CXEvalResult);
    clang_EvalResult_getAsDouble(CXEvalResult) -> f64;
    clang_EvalResult_getAsLongLong(CXEvalResult) -> c_longlong;
    clang_EvalResult_getAsStr(CXEvalResult) -> *const c_char;
    clang_EvalResult_getAsUnsigned(CXEvalResult) -> c_ulonglong;
    clang_EvalResult_getKind(CXEvalResult) -> CXEvalResultKind;
    clang_EvalResult_isUnsignedInt(CXEvalResult) -> c_uint;
    clang_getArgType(CXType, c_uint) -> CXType;
    clang_getCanonicalType(CXType) -> CXType;
    clang_getCString(CXString) -> *const c_char;
    clang_getCursorDefinition(CXCursor) -> CXCursor;
    clang_getCursorExtent(CXCursor) -> CXSourceRange;
    clang_getCursorLinkage(CXCursor) -> CXLinkageKind;
    clang_getCursorLocation(CXCursor) -> CXSourceLocation;
    clang_getCursorPrettyPrinted(CXCursor, CXPrintingPolicy) -> CXString;
    clang_getCursorPrintingPolicy(CXCursor) -> CXPrintingPolicy;
    clang_getCursorReferenced(CXCursor) -> CXCursor;
    clang_getCursorSemanticParent(CXCursor) -> CXCursor;
    clang_getCursorSpelling(CXCursor) -> CXString;
    clang_getCursorType(CXCursor) -> CXType;
    clang_getCursorUSR(CXCursor) -> CXString;
    clang_getDiagnostic(CXTranslationUnit, c_uint) -> CXDiagnostic;
    clang_getDiagnosticSeverity(CXDiagnostic) -> CXDiagnosticSeverity;
    clang_getElementType(CXType) -> CXType;
    clang_getEnumConstantDeclUnsignedValue(CXCursor) -> c_ulonglong;
    clang_getEnumConstantDeclValue(CXCursor) -> c_longlong;
    clang_getEnumDeclIntegerType(CXCursor) -> CXType;
    clang_getExpansionLocation(
        CXSourceLocation, *mut CXFile, *mut c_uint, *mut c_uint, *mut c_uint
    );
    clang_getFieldDeclBitWidth(CXCursor) -> c_int;
    clang_getFileContents(CXTranslationUnit, CXFile, *mut usize) -> *const c_char;
    clang_getFileName(CXFile) -> CXString;
    clang_getIncludedFile(CXCursor) -> CXFile;
    clang_getInclusions(CXTranslationUnit, CXInclusionVisitor, CXClientData);
    clang_getLocationForOffset(CXTranslationUnit, CXFile, c_uint) -> CXSourceLocation;
    clang_getNumArgTypes(CXType) -> c_int;
    clang_getNumDiagnostics(CXTranslationUnit) -> c_uint;
    clang_getNumElements(CXType) -> c_longlong;
    clang_getOffsetOfBase(CXCursor, CXCursor) -> c_longlong;
    clang_getPointeeType(CXType) -> CXType;
    clang_getRange(CXSourceLocation, CXSourceLocation) -> CXSourceRange;
    clang_getRangeEnd(CXSourceRange) -> CXSourceLocation;
    clang_getRangeStart(CXSourceRange) -> CXSourceLocation;
    clang_getResultType(CXType) -> CXType;
    clang_getSpecializedCursorTemplate(CXCursor) -> CXCursor;
    clang_getTokenKind(CXToken) -> CXTokenKind;
    clang_getTokenSpelling(CXTranslationUnit, CXToken) -> CXString;
    clang_getTranslationUnitCursor(CXTranslationUnit) -> CXCursor;
    clang_getTypeDeclaration(CXType) -> CXCursor;
    clang_getTypedefDeclUnderlyingType(CXCursor) -> CXType;
    clang_getTypeSpelling(CXType) -> CXString;
    clang_getUnqualifiedType(CXType) -> CXType;
    clang_isConstQualifiedType(CXType) -> c_uint;
    clang_isCursorDefinition(CXCursor) -> c_uint;
    clang_isFunctionTypeVariadic(CXType) -> c_uint;
    clang_isInvalidDeclaration(CXCursor) -> c_uint;
    clang_isPODType(CXType) -> c_uint;
    clang_isVirtualBase(CXCursor) -> c_uint;
    clang_Location_isInSystemHeader(CXSourceLocation) -> c_int;
    clang_parseTranslationUnit2(
        CXIndex, *const c_char, *const *const c_char, c_int, *mut CXUnsavedFile, c_uint,
        CXTranslationUnit_Flags, *mut CXTranslationUnit
    ) -> CXErrorCode;
    clang_PrintingPolicy_dispose(CXPrintingPolicy);
    clang_PrintingPolicy_setProperty(CXPrintingPolicy, CXPrintingPolicyProperty, c_uint);
    clang_tokenize(CXTranslationUnit, CXSourceRange, *mut *mut CXToken, *mut c_uint);
    clang_Type_getAlignOf(CXType) -> c_longlong;
    clang_Type_getNamedType(CXType) -> CXType;
    clang_Type_getSizeOf(CXType) -> c_longlong;
    clang_Type_visitFields(CXType, CXFieldVisitor, CXClientData) -> CXVisitorResult;
    clang_visitChildren(CXCursor, CXCursorVisitor, CXClientData) -> c_uint;
    clang_visitCXXBaseClasses(CXType, CXFieldVisitor, CXClientData) -> CXVisitorResult;
}
