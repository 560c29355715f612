//! Loads libclang, and calls its functions.
//!
//! clang-sys gives their types. Its own loader takes a path only through the environment, which
//! no thread may change while others run.

use std::cell::Cell;
use std::sync::{Mutex, PoisonError};

use camino::{Utf8Path, Utf8PathBuf};
use clang_sys::Functions;
use libloading::Library;

use super::Error;

/// A loaded libclang.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Libclang(&'static Functions);

static LOADED: Mutex<Vec<(Utf8PathBuf, Libclang)>> = Mutex::new(Vec::new());

thread_local! {
    static ACTIVE: Cell<Option<Libclang>> = const { Cell::new(None) };
}

impl Libclang {
    /// Loads the library at `path`, once. It stays loaded, since it installs signal handlers.
    pub(crate) fn load(path: &Utf8Path) -> Result<Self, Error> {
        let mut loaded = LOADED.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some((_, library)) = loaded.iter().find(|(known, _)| known == path) {
            return Ok(*library);
        }
        // SAFETY: the toolchain's libclang runs nothing at its start but LLVM's own set-up.
        let library = unsafe { open(path) }.map_err(|error| Error::Load {
            path: path.to_owned(),
            reason: error.to_string(),
        })?;
        let library = Self(Box::leak(Box::new(find_all(Box::leak(Box::new(library))))));
        loaded.push((path.to_owned(), library));
        Ok(library)
    }

    /// Has this thread's calls go to this library from now on.
    pub(super) fn activate(self) {
        ACTIVE.set(Some(self));
    }
}

/// Opens the library at `path`. Windows looks for the libraries that it needs beside it only if it
/// is asked to, and only if the path has no forward slashes.
///
/// # Safety
///
/// As [`Library::new`].
unsafe fn open(path: &Utf8Path) -> Result<Library, libloading::Error> {
    #[cfg(windows)]
    {
        use libloading::os::windows::{self, LOAD_WITH_ALTERED_SEARCH_PATH};
        let path = path.as_str().replace('/', r"\");
        // SAFETY: the caller vouches for the library.
        unsafe { windows::Library::load_with_flags(path, LOAD_WITH_ALTERED_SEARCH_PATH) }
            .map(Into::into)
    }
    #[cfg(not(windows))]
    // SAFETY: the caller vouches for the library.
    unsafe {
        Library::new(path)
    }
}

/// The functions of this thread's library.
pub(super) fn active() -> &'static Functions {
    ACTIVE.get().expect("parsing has activated a library").0
}

/// Calls a function of this thread's library. It must be in the list below.
macro_rules! call {
    ($name:ident($($argument:expr),* $(,)?)) => {
        ($crate::interface::clang::library::active().$name.expect($crate::interface::clang::library::missing::$name))($($argument),*)
    };
}
pub(super) use call;

macro_rules! functions {
    ($($name:ident)*) => {
        fn find_all(library: &'static Library) -> Functions {
            Functions {
                // SAFETY: clang-sys declares the function's type, and the library is never unloaded.
                $($name: unsafe { library.get(stringify!($name).as_bytes()) }.ok().map(|it| *it),)*
                ..Functions::default()
            }
        }

        /// What to say of each function if the library is too old for it.
        pub(super) mod missing {
            $(pub(crate) const $name: &str = concat!("libclang has no ", stringify!($name));)*
        }
    };
}

functions! {
    clang_createIndex
    clang_Cursor_Evaluate
    clang_Cursor_getArgument
    clang_Cursor_getMangling
    clang_Cursor_getNumArguments
    clang_Cursor_getNumTemplateArguments
    clang_Cursor_getOffsetOfField
    clang_Cursor_getRawCommentText
    clang_Cursor_getTemplateArgumentKind
    clang_Cursor_getTemplateArgumentType
    clang_Cursor_getTemplateArgumentUnsignedValue
    clang_Cursor_getTemplateArgumentValue
    clang_Cursor_getTranslationUnit
    clang_Cursor_getVarDeclInitializer
    clang_Cursor_isAnonymous
    clang_Cursor_isAnonymousRecordDecl
    clang_Cursor_isFunctionInlined
    clang_Cursor_isInlineNamespace
    clang_Cursor_isMacroFunctionLike
    clang_CXXConstructor_isCopyConstructor
    clang_CXXConstructor_isDefaultConstructor
    clang_CXXConstructor_isMoveConstructor
    clang_CXXMethod_isDefaulted
    clang_CXXMethod_isDeleted
    clang_CXXMethod_isVirtual
    clang_disposeDiagnostic
    clang_disposeIndex
    clang_disposeString
    clang_disposeTokens
    clang_disposeTranslationUnit
    clang_EvalResult_dispose
    clang_EvalResult_getAsDouble
    clang_EvalResult_getAsLongLong
    clang_EvalResult_getAsStr
    clang_EvalResult_getAsUnsigned
    clang_EvalResult_getKind
    clang_EvalResult_isUnsignedInt
    clang_getArgType
    clang_getCanonicalType
    clang_getCString
    clang_getCursorDefinition
    clang_getCursorExtent
    clang_getCursorLinkage
    clang_getCursorLocation
    clang_getCursorPrettyPrinted
    clang_getCursorPrintingPolicy
    clang_getCursorReferenced
    clang_getCursorSemanticParent
    clang_getCursorSpelling
    clang_getCursorType
    clang_getCursorUSR
    clang_getDiagnostic
    clang_getDiagnosticSeverity
    clang_getElementType
    clang_getEnumConstantDeclUnsignedValue
    clang_getEnumConstantDeclValue
    clang_getEnumDeclIntegerType
    clang_getExpansionLocation
    clang_getFieldDeclBitWidth
    clang_getFileContents
    clang_getFileName
    clang_getIncludedFile
    clang_getInclusions
    clang_getLocationForOffset
    clang_getNumArgTypes
    clang_getNumDiagnostics
    clang_getNumElements
    clang_getOffsetOfBase
    clang_getPointeeType
    clang_getRange
    clang_getRangeEnd
    clang_getRangeStart
    clang_getResultType
    clang_getSpecializedCursorTemplate
    clang_getTokenKind
    clang_getTokenSpelling
    clang_getTranslationUnitCursor
    clang_getTypeDeclaration
    clang_getTypedefDeclUnderlyingType
    clang_getTypeSpelling
    clang_getUnqualifiedType
    clang_isConstQualifiedType
    clang_isCursorDefinition
    clang_isFunctionTypeVariadic
    clang_isInvalidDeclaration
    clang_isPODType
    clang_isVirtualBase
    clang_Location_isInSystemHeader
    clang_parseTranslationUnit2
    clang_PrintingPolicy_dispose
    clang_PrintingPolicy_setProperty
    clang_tokenize
    clang_Type_getAlignOf
    clang_Type_getNamedType
    clang_Type_getSizeOf
    clang_Type_visitFields
    clang_visitChildren
    clang_visitCXXBaseClasses
}
