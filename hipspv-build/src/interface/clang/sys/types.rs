//! libclang's handles, structs and callbacks.

use std::ffi::{c_char, c_int, c_uint, c_ulong, c_void};

use super::constants::{CXChildVisitResult, CXCursorKind, CXTypeKind, CXVisitorResult};

pub(crate) type CXClientData = *mut c_void;
pub(crate) type CXDiagnostic = *mut c_void;
pub(crate) type CXEvalResult = *mut c_void;
pub(crate) type CXFile = *mut c_void;
pub(crate) type CXIndex = *mut c_void;
pub(crate) type CXPrintingPolicy = *mut c_void;
pub(crate) type CXTranslationUnit = *mut c_void;

pub(crate) type CXCursorVisitor =
    extern "C" fn(CXCursor, CXCursor, CXClientData) -> CXChildVisitResult;
pub(crate) type CXFieldVisitor = extern "C" fn(CXCursor, CXClientData) -> CXVisitorResult;
pub(crate) type CXInclusionVisitor =
    extern "C" fn(CXFile, *mut CXSourceLocation, c_uint, CXClientData);

macro_rules! structs {
    ($($name:ident { $($field:ident: $type:ty),+ })+) => {
        $(
            #[derive(Clone, Copy)]
            #[repr(C)]
            pub(crate) struct $name {
                $(pub(crate) $field: $type),+
            }
        )+

        #[test]
        fn the_structs_are_those_of_clang_sys() {
            use std::mem::offset_of;
            $(
                // This compiles only if each field is there, with the same type.
                let _ = |ours: $name| clang_sys::$name { $($field: ours.$field),+ };
                $(assert_eq!(offset_of!($name, $field), offset_of!(clang_sys::$name, $field));)+
            )+
        }
    };
}

structs! {
    CXCursor { kind: CXCursorKind, xdata: c_int, data: [*const c_void; 3] }
    CXSourceLocation { ptr_data: [*const c_void; 2], int_data: c_uint }
    CXSourceRange { ptr_data: [*const c_void; 2], begin_int_data: c_uint, end_int_data: c_uint }
    CXString { data: *const c_void, private_flags: c_uint }
    CXToken { int_data: [c_uint; 4], ptr_data: *mut c_void }
    CXType { kind: CXTypeKind, data: [*mut c_void; 2] }
    CXUnsavedFile { Filename: *const c_char, Contents: *const c_char, Length: c_ulong }
}
