//! The calls that clang's constructors make to register a module's kernels and variables.
//!
//! Registering only takes notes, so a program starts without loading any runtime.

use std::ffi::{CStr, c_char};

use super::choice::default_device;
use super::exports::exports;
use crate::registration::{HostSymbols, Key, Module, Symbol, SymbolKind, Wrapper};

exports! {
    __hipRegisterFatBinary(_),
    __hipUnregisterFatBinary(),
    __hipRegisterFunction(_, _, _, _),
    __hipRegisterVar(_, _, _, _, _, _, _),
    __hipRegisterManagedVar(_, _, _, _, _, _),
    __hipRegisterTexture(_, _, _, _, _, _),
    __hipRegisterSurface(_, _, _, _, _),
}

unsafe extern "C" fn __hipRegisterFatBinary(wrapper: *const Wrapper) -> &'static HostSymbols {
    // SAFETY: clang passes its wrapper of a bundle that the build made.
    HostSymbols::open(unsafe { Module::new("host code's module", wrapper) })
}

/// The runtime is loaded after host code registers, so it is gone by the time of this call.
/// The exit handler has taken the module back by then.
extern "C" fn __hipUnregisterFatBinary() {}

type Name = *const c_char;

/// # Safety
///
/// `name` must be a C string that lasts, as must that of each function below.
unsafe fn register(host: &HostSymbols, key: Key, name: Name, kind: SymbolKind) {
    // SAFETY: promised by the caller.
    let name = unsafe { CStr::from_ptr(name) };
    host.add(Symbol { key, name, kind });
    #[cfg(any(feature = "hip", not(feature = "minimal")))]
    super::passthrough::note_registration(&host.module);
}

unsafe extern "C" fn __hipRegisterFunction(host: &HostSymbols, key: Key, _: Name, name: Name) {
    // SAFETY: promised by the caller.
    unsafe { register(host, key, name, SymbolKind::Function) };
}

unsafe extern "C" fn __hipRegisterVar(
    host: &HostSymbols,
    key: Key,
    _: Name,
    name: Name,
    _: i32,
    size: usize,
    is_constant: i32,
) {
    // SAFETY: promised by the caller.
    unsafe { register(host, key, name, SymbolKind::Variable { size, is_constant }) };
}

/// Host code may use the variable at once, so this is the one registration that loads a runtime.
/// The variable stays in `first_value` if that has no managed variables.
unsafe extern "C" fn __hipRegisterManagedVar(
    host: &HostSymbols,
    pointer: *mut Key,
    first_value: Key,
    name: Name,
    size: usize,
    alignment: u32,
) {
    let kind = SymbolKind::Managed {
        first_value,
        size,
        alignment,
    };
    // SAFETY: promised by the caller; `pointer` is how host code finds the variable.
    unsafe {
        pointer.write(first_value);
        register(host, Key(pointer.expose_provenance()), name, kind);
    }
    if default_device().is_ok() {
        #[cfg(any(feature = "hip", not(feature = "minimal")))]
        super::passthrough::note_registration(&host.module);
    }
}

unsafe extern "C" fn __hipRegisterTexture(
    host: &HostSymbols,
    key: Key,
    _: Name,
    name: Name,
    dimensions: i32,
    is_normalized: i32,
) {
    // SAFETY: promised by the caller.
    unsafe {
        register(
            host,
            key,
            name,
            SymbolKind::Texture {
                dimensions,
                is_normalized,
            },
        )
    };
}

unsafe extern "C" fn __hipRegisterSurface(
    host: &HostSymbols,
    key: Key,
    _: Name,
    name: Name,
    dimensions: i32,
) {
    // SAFETY: promised by the caller.
    unsafe { register(host, key, name, SymbolKind::Surface { dimensions }) };
}
