//! The calls that clang generates: what constructors register, and a launch's configuration.
//!
//! Registering only takes notes, so a program starts without loading any runtime.

use std::cell::Cell;
use std::ffi::{CStr, c_char};
use std::sync::Mutex;

use super::status::{Code, run};
use super::{Out, exports, passthrough, put};
use crate::Dim3;
use crate::abi::{Module, Wrapper};
use crate::backend::RawStream;
use crate::backend::hip::api::Key;
use crate::sync::lock;

exports!(
    __hipRegisterFatBinary,
    __hipUnregisterFatBinary,
    __hipRegisterFunction,
    __hipRegisterVar,
    __hipRegisterManagedVar,
    __hipRegisterTexture,
    __hipRegisterSurface,
    __hipPushCallConfiguration,
    __hipPopCallConfiguration,
);

static MODULES: Mutex<Vec<&'static HostModule>> = Mutex::new(Vec::new());

/// A module as host code registers it. Its address is the handle that host code holds.
pub(super) struct HostModule {
    pub(super) module: Module,
    pub(super) symbols: Mutex<Vec<Symbol>>,
}

/// Something in device code that host code names by an address of its own.
#[derive(Clone, Copy)]
pub(crate) struct Symbol {
    pub(crate) key: Key,
    pub(crate) name: &'static CStr,
    pub(crate) kind: Kind,
}

#[derive(Clone, Copy)]
pub(crate) enum Kind {
    Function,
    Variable {
        size: usize,
        is_constant: i32,
    },
    Managed {
        first_value: Key,
        size: usize,
        alignment: u32,
    },
    Texture {
        dimensions: i32,
        is_normalized: i32,
    },
    Surface {
        dimensions: i32,
    },
}

impl Kind {
    pub(crate) fn variable(size: usize) -> Self {
        Self::Variable {
            size,
            is_constant: 0,
        }
    }
}

pub(super) fn modules() -> Vec<&'static HostModule> {
    lock(&MODULES).clone()
}

/// What host code has registered in `module`, after the first `skipped`.
pub(crate) fn symbols_of(module: &Module, skipped: usize) -> Vec<Symbol> {
    let found = lock(&MODULES)
        .iter()
        .copied()
        .find(|host| host.module.id() == module.id());
    found.map_or(Vec::new(), |host| lock(&host.symbols)[skipped..].to_vec())
}

unsafe extern "C" fn __hipRegisterFatBinary(wrapper: *const Wrapper) -> &'static HostModule {
    // SAFETY: clang passes its wrapper of a bundle that the build made.
    let module = unsafe { Module::new("host code's module", wrapper) };
    let mut modules = lock(&MODULES);
    // With device linking, several objects share one bundle.
    if let Some(known) = modules.iter().find(|host| host.module.id() == module.id()) {
        return known;
    }
    let symbols = Mutex::default();
    let host = Box::leak(Box::new(HostModule { module, symbols }));
    modules.push(host);
    host
}

/// The runtime is loaded after host code registers, so it is gone by the time of this call.
/// [`crate::exit`] has taken the module back by then.
extern "C" fn __hipUnregisterFatBinary() {}

type Name = *const c_char;

/// # Safety
///
/// `name` must be a C string that lasts, as must that of each function below.
unsafe fn register(host: &HostModule, key: Key, name: Name, kind: Kind) {
    // SAFETY: promised by the caller.
    let name = unsafe { CStr::from_ptr(name) };
    lock(&host.symbols).push(Symbol { key, name, kind });
    passthrough::note_registration(&host.module);
}

unsafe extern "C" fn __hipRegisterFunction(host: &HostModule, key: Key, _: Name, name: Name) {
    // SAFETY: promised by the caller.
    unsafe { register(host, key, name, Kind::Function) };
}

unsafe extern "C" fn __hipRegisterVar(
    host: &HostModule,
    key: Key,
    _: Name,
    name: Name,
    _: i32,
    size: usize,
    is_constant: i32,
) {
    // SAFETY: promised by the caller.
    unsafe { register(host, key, name, Kind::Variable { size, is_constant }) };
}

/// Host code may use the variable at once, so this is the one registration that loads a runtime.
/// The variable stays in `first_value` if that has no managed variables.
unsafe extern "C" fn __hipRegisterManagedVar(
    host: &HostModule,
    pointer: *mut Key,
    first_value: Key,
    name: Name,
    size: usize,
    alignment: u32,
) {
    let kind = Kind::Managed {
        first_value,
        size,
        alignment,
    };
    // SAFETY: promised by the caller; `pointer` is how host code finds the variable.
    unsafe {
        pointer.write(first_value);
        register(host, Key(pointer.expose_provenance()), name, kind);
    }
    if let Some(hip) = super::default_device().ok().and(passthrough::runtime()) {
        hip.forward(&host.module);
    }
}

unsafe extern "C" fn __hipRegisterTexture(
    host: &HostModule,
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
            Kind::Texture {
                dimensions,
                is_normalized,
            },
        )
    };
}

unsafe extern "C" fn __hipRegisterSurface(
    host: &HostModule,
    key: Key,
    _: Name,
    name: Name,
    dimensions: i32,
) {
    // SAFETY: promised by the caller.
    unsafe { register(host, key, name, Kind::Surface { dimensions }) };
}

/// What is between `<<<` and `>>>`.
type Configuration = (Dim3, Dim3, usize, RawStream);

/// How deep launches may be nested, each in the arguments of the last. A fixed array needs no
/// destructor, which would keep a shared library from being unloaded.
const NESTING: usize = 16;

thread_local! {
    static DEPTH: Cell<usize> = const { Cell::new(0) };
    static STACK: [Cell<Option<Configuration>>; NESTING] =
        const { [const { Cell::new(None) }; NESTING] };
}

extern "C" fn __hipPushCallConfiguration(
    grid: Dim3,
    block: Dim3,
    shared_memory: usize,
    stream: RawStream,
) -> Code {
    run(|| {
        let depth = DEPTH.get();
        let configuration = Some((grid, block, shared_memory, stream));
        STACK
            .with(|stack| stack.get(depth).map(|top| top.set(configuration)))
            .ok_or(Code::INVALID_CONFIGURATION)?;
        DEPTH.set(depth + 1);
        Ok(())
    })
}

extern "C" fn __hipPopCallConfiguration(
    grid: Out<'_, Dim3>,
    block: Out<'_, Dim3>,
    shared_memory: Out<'_, usize>,
    stream: Out<'_, RawStream>,
) -> Code {
    run(|| {
        let depth = DEPTH.get().saturating_sub(1);
        let top = STACK
            .with(|stack| stack[depth].take())
            .ok_or(Code::MISSING_CONFIGURATION)?;
        DEPTH.set(depth);
        put(grid, top.0)?;
        put(block, top.1)?;
        put(shared_memory, top.2)?;
        put(stream, top.3)
    })
}
