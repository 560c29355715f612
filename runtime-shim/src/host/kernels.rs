//! Finds what host code means by one of its addresses.

use std::cell::Cell;
use std::sync::Mutex;

use super::status::Code;
use crate::api::Kernel;
use crate::registration::{HostSymbols, Key, Module, Symbol, SymbolKind};
use crate::support::{AddressMap, lock};

/// A symbol that host code has registered.
pub(super) struct Entry {
    pub(super) module: &'static Module,
    pub(super) symbol: Symbol,
    /// It means something only if the symbol is a function.
    kernel: Kernel,
}

/// Each thread remembers this many entries, so that a launch takes no lock.
const REMEMBERED: usize = 64;

thread_local! {
    static RECENT: [Cell<Option<&'static Entry>>; REMEMBERED] =
        const { [const { Cell::new(None) }; REMEMBERED] };
}

#[inline]
pub(super) fn find(key: Key) -> Option<&'static Entry> {
    RECENT.with(|recent| {
        // Kernels' addresses are those of pointers, or of functions.
        let slot = &recent[key.0 / size_of::<usize>() % REMEMBERED];
        let entry = slot
            .get()
            .filter(|entry| entry.symbol.key == key)
            .or_else(|| search(key))?;
        slot.set(Some(entry));
        Some(entry)
    })
}

#[inline]
pub(super) fn kernel(key: Key) -> Result<&'static Kernel, Code> {
    let entry = find(key).filter(|entry| matches!(entry.symbol.kind, SymbolKind::Function));
    Ok(&entry.ok_or(Code::INVALID_FUNCTION)?.kernel)
}

#[cold]
fn search(key: Key) -> Option<&'static Entry> {
    static ENTRIES: Mutex<AddressMap<&'static Entry>> = Mutex::new(AddressMap::new());
    let mut entries = lock(&ENTRIES);
    if entries.get(key.0).is_none() {
        for host in HostSymbols::all() {
            for symbol in HostSymbols::of(&host.module, 0) {
                // As in HIP, the first to register an address keeps it.
                if entries.get(symbol.key.0).is_none() {
                    entries.insert(symbol.key.0, Entry::leak(&host.module, symbol));
                }
            }
        }
    }
    entries.get(key.0).copied()
}

impl Entry {
    fn leak(module: &'static Module, symbol: Symbol) -> &'static Self {
        let kernel = Kernel::new(
            module,
            symbol.name,
            symbol.name.to_str().unwrap_or_default(),
        );
        Box::leak(Box::new(Self {
            module,
            symbol,
            kernel,
        }))
    }
}
