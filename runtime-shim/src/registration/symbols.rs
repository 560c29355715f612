//! The kernels and variables that host code's constructors register.

use std::ffi::CStr;
use std::sync::Mutex;

use super::module::Module;
use crate::support::lock;

static REGISTERED: Mutex<Vec<&'static HostSymbols>> = Mutex::new(Vec::new());

/// What host code has registered in one module. Its address is the handle that host code holds.
pub(crate) struct HostSymbols {
    pub(crate) module: Module,
    symbols: Mutex<Vec<Symbol>>,
}

/// The address by which a HIP runtime identifies a fat binary, a kernel or a variable.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
#[repr(transparent)]
pub(crate) struct Key(pub(crate) usize);

/// Something in device code that host code names by an address of its own.
#[derive(Clone, Copy)]
pub(crate) struct Symbol {
    pub(crate) key: Key,
    pub(crate) name: &'static CStr,
    pub(crate) kind: SymbolKind,
}

/// What a symbol is, with what clang tells a HIP runtime about it.
#[derive(Clone, Copy)]
pub(crate) enum SymbolKind {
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

impl SymbolKind {
    pub(crate) fn variable(size: usize) -> Self {
        Self::Variable {
            size,
            is_constant: 0,
        }
    }
}

impl HostSymbols {
    /// The list for `module`, which is made on the first call. With device linking, several objects
    /// share one bundle and so one list.
    pub(crate) fn open(module: Module) -> &'static Self {
        let mut all = lock(&REGISTERED);
        if let Some(known) = all.iter().find(|host| host.module.id() == module.id()) {
            return known;
        }
        let symbols = Mutex::default();
        let host = Box::leak(Box::new(Self { module, symbols }));
        all.push(host);
        host
    }

    /// The list of each module that has host code.
    pub(crate) fn all() -> Vec<&'static Self> {
        lock(&REGISTERED).clone()
    }

    /// What has been registered in `module`, after the first `skipped`.
    pub(crate) fn of(module: &Module, skipped: usize) -> Vec<Symbol> {
        let all = lock(&REGISTERED);
        let found = all.iter().find(|host| host.module.id() == module.id());
        found.map_or(Vec::new(), |host| lock(&host.symbols)[skipped..].to_vec())
    }

    pub(crate) fn add(&self, symbol: Symbol) {
        lock(&self.symbols).push(symbol);
    }
}
