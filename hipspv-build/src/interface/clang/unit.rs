//! Parsed sources and their files.

use std::ffi::{CString, c_char, c_int, c_uint, c_ulong, c_void};
use std::marker::PhantomData;
use std::{ptr, slice};

use camino::{Utf8Path, Utf8PathBuf};

use super::sys::*;
use super::{Cursor, Error, FromRaw, Libclang, call};

/// A translation unit. It cannot leave its thread, where its library is the active one.
pub(crate) struct Unit {
    index: CXIndex,
    raw: CXTranslationUnit,
}

/// A file that a [`Unit`] has read.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct File<'u> {
    unit: CXTranslationUnit,
    raw: CXFile,
    lifetime: PhantomData<&'u Unit>,
}

impl Libclang {
    /// Parses the file at `path`, and records its macros and `#include` lines.
    pub(crate) fn parse_file(&self, path: &Utf8Path, args: &[String]) -> Result<Unit, Error> {
        self.activate();
        Unit::parse(path, None, args)
    }

    /// Parses `text` as if it were the file at `path`, and skips the bodies of functions that
    /// no constant could need.
    pub(crate) fn parse_text(
        &self,
        path: &Utf8Path,
        text: &str,
        args: &[String],
    ) -> Result<Unit, Error> {
        self.activate();
        Unit::parse(path, Some(text), args)
    }
}

impl Unit {
    fn parse(path: &Utf8Path, text: Option<&str>, args: &[String]) -> Result<Unit, Error> {
        let refused = || Error::Refused(path.to_owned());
        let name = CString::new(path.as_str()).map_err(|_| refused())?;
        let args: Result<Vec<_>, _> = args.iter().map(|arg| CString::new(arg.as_str())).collect();
        let args = args.map_err(|_| refused())?;
        let pointers: Vec<*const c_char> = args.iter().map(|arg| arg.as_ptr()).collect();
        let mut unsaved = Vec::from_iter(text.map(|text| CXUnsavedFile {
            Filename: name.as_ptr(),
            Contents: text.as_ptr().cast(),
            Length: text.len() as c_ulong,
        }));

        let options = match text {
            Some(_) => CXTranslationUnit_SkipFunctionBodies,
            None => CXTranslationUnit_DetailedPreprocessingRecord,
        };
        let (skip_precompiled, print_diagnostics) = (1, 0);
        let mut unit = Unit {
            // SAFETY: the library is active.
            index: unsafe { call!(clang_createIndex(skip_precompiled, print_diagnostics)) },
            raw: ptr::null_mut(),
        };
        // SAFETY: every pointer outlives the call, and each count is its array's length.
        let status = unsafe {
            call!(clang_parseTranslationUnit2(
                unit.index,
                name.as_ptr(),
                pointers.as_ptr(),
                pointers.len() as c_int,
                unsaved.as_mut_ptr(),
                unsaved.len() as c_uint,
                options,
                &raw mut unit.raw,
            ))
        };
        match status {
            CXError_Success => Ok(unit),
            CXError_Crashed => Err(Error::Crash(path.to_owned())),
            _ => Err(refused()),
        }
    }

    /// The directives and top-level declarations outside system headers. Function template
    /// instances count as top-level wherever their template is.
    pub(crate) fn user_cursors(&self) -> Vec<Cursor<'_>> {
        // SAFETY: the unit is alive.
        let root = Cursor::from_raw(unsafe { call!(clang_getTranslationUnitCursor(self.raw)) });
        root.children_where(|cursor| cursor.kind() != CXCursor_MacroExpansion && cursor.is_users())
    }

    pub(crate) fn has_errors(&self) -> bool {
        // SAFETY: the unit is alive, and each index is below the count.
        unsafe {
            (0..call!(clang_getNumDiagnostics(self.raw))).any(|index| {
                let diagnostic = call!(clang_getDiagnostic(self.raw, index));
                let severity = call!(clang_getDiagnosticSeverity(diagnostic));
                call!(clang_disposeDiagnostic(diagnostic));
                severity >= CXDiagnostic_Error
            })
        }
    }

    /// Each file that the unit has read, once.
    pub(crate) fn files(&self) -> Vec<File<'_>> {
        extern "C" fn visit(file: CXFile, _: *mut CXSourceLocation, _: c_uint, data: *mut c_void) {
            // SAFETY: `data` is the vector below.
            unsafe { &mut *data.cast::<Vec<CXFile>>() }.push(file);
        }
        let mut files: Vec<CXFile> = Vec::new();
        // SAFETY: the unit is alive, and `visit` is not called after this returns.
        unsafe {
            call!(clang_getInclusions(
                self.raw,
                visit,
                (&raw mut files).cast()
            ))
        };
        let mut seen = std::collections::HashSet::new();
        files.retain(|file| seen.insert(*file));
        let files = files.into_iter();
        files.filter_map(|raw| File::new(self.raw, raw)).collect()
    }
}

impl Drop for Unit {
    fn drop(&mut self) {
        // SAFETY: nothing borrows the unit any more, and a null one is ignored.
        unsafe {
            call!(clang_disposeTranslationUnit(self.raw));
            call!(clang_disposeIndex(self.index));
        }
    }
}

impl<'u> File<'u> {
    pub(super) fn new(unit: CXTranslationUnit, raw: CXFile) -> Option<Self> {
        (!raw.is_null()).then_some(Self {
            unit,
            raw,
            lifetime: PhantomData,
        })
    }

    pub(crate) fn path(self) -> Utf8PathBuf {
        // SAFETY: the lifetime keeps the unit alive.
        String::from_raw(unsafe { call!(clang_getFileName(self.raw)) }).into()
    }

    pub(crate) fn is_system_header(self) -> bool {
        // SAFETY: the lifetime keeps the unit alive.
        unsafe {
            let start = call!(clang_getLocationForOffset(self.unit, self.raw, 0));
            call!(clang_Location_isInSystemHeader(start)) != 0
        }
    }

    pub(crate) fn contents(self) -> &'u [u8] {
        let mut length = 0;
        // SAFETY: the unit owns the buffer, and the lifetime keeps the unit alive.
        unsafe {
            let start = call!(clang_getFileContents(self.unit, self.raw, &raw mut length));
            if start.is_null() {
                return &[];
            }
            slice::from_raw_parts(start.cast(), length)
        }
    }
}
