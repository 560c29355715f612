//! Finds the LLVM parts that are of another version than their clang.

use std::ffi::{CStr, c_char, c_uint, c_void};
use std::process::Command;

use camino::Utf8Path;
use hipspv_build::tooling::{AmdCodeObject, ChipStarSpirv, Compiler, Emitter, Pipeline};
use libloading::Library;

use super::SETUP;
use super::finding::{Finding, Status};

pub(super) fn mismatches(compiler: &Compiler) -> Vec<Finding> {
    let mut parts = vec![(
        "libclang",
        &compiler.libclang,
        of_libclang(&compiler.libclang),
    )];
    match &compiler.pipeline {
        Pipeline::ChipStarSpirv(ChipStarSpirv { opt, .. }) => {
            parts.push(("opt", opt, of_program(opt, &[])))
        }
        Pipeline::AmdCodeObject(AmdCodeObject { lld, .. }) => {
            parts.push(("lld", lld, of_program(lld, &["-flavor", "gnu"])))
        }
        Pipeline::BuiltinSpirv(_) | Pipeline::AmdSpirv(_) => {}
    }
    if let Some(Emitter::Translator(path)) = compiler.pipeline.emitter() {
        parts.push(("llvm-spirv", path, of_program(path, &[])));
    }

    let wanted = compiler.clang.version;
    let mismatch = |(name, path, banner): (&str, _, Option<String>)| {
        let version = number_in(banner.as_deref()?)?;
        (!version.starts_with(&format!("{wanted}."))).then(|| {
            Finding::new(Status::Warning, name)
                .version(version)
                .path(path)
                .detail(format!(
                    "it does not match clang {wanted}, which builds {}",
                    compiler.target
                ))
                .fix(format!(
                    "install {name} of LLVM {wanted} beside that clang, or {SETUP}"
                ))
        })
    };
    parts.into_iter().filter_map(mismatch).collect()
}

/// The first word of `banner` that looks like `22.1.0`.
pub(super) fn number_in(banner: &str) -> Option<&str> {
    let is_version = |word: &&str| word.starts_with(char::is_numeric) && word.contains('.');
    banner.split_whitespace().find(is_version)
}

fn of_program(path: &Utf8Path, flags: &[&str]) -> Option<String> {
    let output = Command::new(path).args(flags).arg("--version").output();
    String::from_utf8(output.ok()?.stdout).ok()
}

fn of_libclang(path: &Utf8Path) -> Option<String> {
    #[derive(Clone, Copy)]
    #[repr(C)]
    struct CxString(*const c_void, c_uint);
    type GetVersion = unsafe extern "C" fn() -> CxString;
    type GetText = unsafe extern "C" fn(CxString) -> *const c_char;
    type Dispose = unsafe extern "C" fn(CxString);

    // SAFETY: the engine loads this same library as libclang, and these are the signatures in
    // libclang's headers. The text is copied before it is disposed of. LLVM does not support being
    // unloaded, so the library is leaked.
    unsafe {
        let library = Box::leak(Box::new(Library::new(path.as_std_path()).ok()?));
        let version = library.get::<GetVersion>(b"clang_getClangVersion").ok()?();
        let text = library.get::<GetText>(b"clang_getCString").ok()?(version);
        let text = CStr::from_ptr(text).to_string_lossy().into_owned();
        library.get::<Dispose>(b"clang_disposeString").ok()?(version);
        Some(text)
    }
}
