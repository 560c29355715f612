//! Seals a library's host code, as LLVM IR, so that any number of libraries link into one program.
//!
//! Sealing does three things:
//! - It sends calls of the HIP runtime through the shim ([`forward`]).
//! - It gives what the library defines a prefix of its own, much as a shared library with hidden
//!   visibility would keep it private ([`privacy`]).
//! - It swaps clang's wrapper for the module's. Clang before 23 puts its own in sections that
//!   Mach-O cannot have, and gives each file of a module a handle of its own.
//!
//! Code that lists its kernels instead of registering them first gets a constructor ([`entries`]).

mod entries;
mod forward;
mod global;
mod privacy;

use std::collections::{HashMap, HashSet};

pub(crate) use self::entries::register_entries;
use self::global::{Class, Global, Linkage};
use super::Symbols;
use super::symbols::ANCHOR_PREFIX;
use crate::assembly::{Kind, tokens};
use crate::host_target::HostTarget;

const CLANG_WRAPPER: &str = "__hip_fatbin_wrapper";
const CLANG_HANDLE: &str = "__hip_gpubin_handle";

/// Seals one library.
pub(crate) struct Sealer<'a> {
    pub(crate) host: &'a HostTarget,
    /// Goes before each name that the library defines.
    pub(crate) prefix: &'a str,
    /// Whether HIP calls are left for the linker to bind to a vendor's runtime.
    pub(crate) links_runtime: bool,
    /// Functions that the user's files declare, which are not the runtime's whatever their names.
    pub(crate) user_functions: HashSet<String>,
}

/// The globals of one file, by name.
type Globals<'a> = HashMap<&'a str, Global<'a>>;

impl Sealer<'_> {
    /// Seals all of the library's host code: each file of IR, with the module of its kernels.
    pub(crate) fn seal(&self, code: &[(Symbols, String)]) -> Vec<String> {
        let globals: Vec<Globals> = code.iter().map(|(_, ir)| globals(ir)).collect();
        let private: HashSet<&str> = (globals.iter().flat_map(Globals::values))
            .filter(|global| privacy::is_private(global))
            .map(|global| global.name)
            .collect();
        let seal = |(index, (module, ir)): (usize, &(Symbols, String))| {
            let file = File {
                sealer: self,
                module,
                globals: &globals[index],
                private: &private,
            };
            file.rewrite(ir, index)
        };
        code.iter().enumerate().map(seal).collect()
    }
}

fn globals(ir: &str) -> Globals<'_> {
    let globals = ir.lines().filter_map(Global::parse);
    globals.map(|global| (global.name, global)).collect()
}

/// What it takes to seal one file.
struct File<'a> {
    sealer: &'a Sealer<'a>,
    module: &'a Symbols,
    globals: &'a Globals<'a>,
    /// The names that get the prefix, from all files.
    private: &'a HashSet<&'a str>,
}

impl File<'_> {
    fn rewrite(&self, ir: &str, index: usize) -> String {
        let format = self.sealer.host.format();
        let mut sealed = String::with_capacity(ir.len());
        let mut exports = String::new();
        for line in ir.lines() {
            match Global::parse(line) {
                Some(global) if global.name == CLANG_WRAPPER => {}
                Some(global) if global.name.starts_with(CLANG_HANDLE) => {
                    sealed += &privacy::shared_pointer(&self.module.handle(), format);
                }
                Some(global) if self.is_forwarded(&global) => {
                    sealed += &forward::forwarder(&global);
                }
                global => {
                    self.rename(line, &mut sealed);
                    exports.extend(global.and_then(|global| self.export(&global)));
                }
            }
        }
        sealed += &exports;
        if self
            .globals
            .values()
            .any(|global| self.is_forwarded(global))
        {
            sealed += forward::RESOLVER;
        }
        // The anchor and the wrapper's object refer to each other, so the linker takes all of a
        // library or none of it.
        let (wrapper, prefix) = (self.module.wrapper(), self.sealer.prefix);
        sealed += &format!("@{wrapper} = external hidden constant i8\n");
        sealed += &format!("@{ANCHOR_PREFIX}{prefix}{index} = hidden constant ptr @{wrapper}\n");
        sealed
    }

    fn is_forwarded(&self, global: &Global) -> bool {
        !self.sealer.links_runtime
            && (global.class, global.linkage) == (Class::Function, Linkage::Declared)
            && forward::is_runtime_name(global.name)
            && !global.has("available_externally")
            && !self.private.contains(global.name)
            && !self.sealer.user_functions.contains(global.name)
    }

    fn export(&self, global: &Global) -> Option<String> {
        if global.linkage != Linkage::Public {
            return None;
        }
        let class = match global.class {
            Class::Alias(aliasee) => self.globals.get(aliasee)?.class,
            class => class,
        };
        let private = self.new_name(Kind::Global, global.name)?;
        privacy::export(
            global,
            &private,
            class == Class::Function,
            self.sealer.host.format(),
        )
    }

    /// Appends `line` to `sealed`, with the new names of the symbols in it.
    fn rename(&self, line: &str, sealed: &mut String) {
        let mut copied = 0;
        // Most lines name no symbol, and are not worth reading.
        if line.contains('@') || line.starts_with('$') {
            let is_symbol = |kind| matches!(kind, Kind::Global | Kind::Comdat);
            for token in tokens(line).filter(|token| is_symbol(token.kind)) {
                if let Some(name) = self.new_name(token.kind, token.name()) {
                    sealed.extend([&line[copied..=token.start], "\"", &name, "\""]);
                    copied = token.end();
                }
            }
        }
        sealed.extend([&line[copied..], "\n"]);
    }

    fn new_name(&self, kind: Kind, name: &str) -> Option<String> {
        let is_private = match self.globals.get(name) {
            _ if name == CLANG_WRAPPER => return Some(self.module.wrapper()),
            _ if name.starts_with(CLANG_HANDLE) => return Some(self.module.handle()),
            Some(global) => global.linkage != Linkage::Local && self.private.contains(name),
            // A class's constructors share a comdat that is named after none of them.
            None => kind == Kind::Comdat,
        };
        is_private.then(|| format!("{}{name}", self.sealer.prefix))
    }
}
