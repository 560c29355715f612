//! The program's modules, and the kernels and variables that host code names in them.
//!
//! Constructors register these before `main`. Registering only adds them to a list, and loads no
//! runtime.

mod module;
mod owned_bundle;
mod symbols;

pub(crate) use self::module::registered_modules;
pub use self::module::{Module, Wrapper, modules};
pub(crate) use self::owned_bundle::OwnedBundle;
pub(crate) use self::symbols::{HostSymbols, Key, Symbol, SymbolKind};
