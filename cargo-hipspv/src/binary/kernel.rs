//! What an image says about a kernel, whatever its target.

use std::fmt;

use cpp_demangle::{DemangleOptions, Symbol};
use serde::Serialize;

#[derive(Debug, Serialize)]
pub(super) struct Kernel {
    /// The name as C++ writes it, such as `reduce<float, 256>`.
    pub(super) name: String,
    /// The name with the parameters' types, if the symbol records them.
    pub(super) signature: String,
    pub(super) symbol: String,
    pub(super) arguments: Vec<Argument>,
    /// Bytes of static shared memory, which AMD calls LDS.
    pub(super) shared_memory: u64,
    #[serde(flatten)]
    pub(super) amd: Option<AmdResources>,
}

#[derive(Debug, Serialize)]
pub(super) struct Argument {
    pub(super) kind: ArgumentKind,
    pub(super) size: u64,
}

#[derive(Clone, Copy, Debug, Serialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum ArgumentKind {
    Value,
    Pointer,
}

/// The registers and scratch memory that each thread of an AMD kernel uses.
#[derive(Debug, Serialize)]
pub(super) struct AmdResources {
    pub(super) wavefront_size: u32,
    pub(super) sgprs: u32,
    pub(super) vgprs: u32,
    pub(super) agprs: u32,
    pub(super) scratch: u64,
    pub(super) sgpr_spills: u32,
    pub(super) vgpr_spills: u32,
}

impl Kernel {
    pub(super) fn new(symbol: String, arguments: Vec<Argument>, shared_memory: u64) -> Self {
        Self {
            name: name_of(&symbol),
            signature: readable(&symbol, DemangleOptions::new()),
            symbol,
            arguments,
            shared_memory,
            amd: None,
        }
    }
}

/// Whether the user could mean `symbol` by `wanted`. A template's name means every instance.
pub(crate) fn is_named(symbol: &str, wanted: &str) -> bool {
    let name = name_of(symbol);
    symbol == wanted || name == wanted || name.split('<').next() == Some(wanted)
}

fn name_of(symbol: &str) -> String {
    readable(symbol, DemangleOptions::new().no_params())
}

fn readable(symbol: &str, options: DemangleOptions) -> String {
    demangle(symbol, options.no_return_type()).unwrap_or_else(|| symbol.to_owned())
}

fn demangle(symbol: &str, options: DemangleOptions) -> Option<String> {
    // Without this check, a kernel named `f` is taken for the type `float`.
    symbol.strip_prefix("_Z")?;
    let mut text = Bounded {
        text: String::new(),
        room: 64 * symbol.len(),
    };
    let symbol = Symbol::new(symbol).ok()?;
    symbol.structured_demangle(&mut text, &options).ok()?;
    Some(text.text)
}

/// Text of limited length: a symbol's back references can make it expand exponentially.
struct Bounded {
    text: String,
    room: usize,
}

impl fmt::Write for Bounded {
    fn write_str(&mut self, more: &str) -> fmt::Result {
        self.room = self.room.checked_sub(more.len()).ok_or(fmt::Error)?;
        self.text.write_str(more)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn kernel(symbol: &str) -> Kernel {
        Kernel::new(symbol.to_owned(), Vec::new(), 0)
    }

    #[test]
    fn a_template_instance_has_several_names() {
        let reduce = kernel("_Z6reduceIfLi256EEvPT_");
        assert_eq!(reduce.signature, "reduce<float, 256>(float*)");
        for name in ["reduce", "reduce<float, 256>", "_Z6reduceIfLi256EEvPT_"] {
            assert!(is_named(&reduce.symbol, name), "{name}");
        }
        assert!(!is_named(&reduce.symbol, "red"));
    }

    #[test]
    fn a_c_name_is_not_demangled() {
        assert_eq!(kernel("f").name, "f");
    }

    #[test]
    fn a_symbol_that_expands_exponentially_stays_mangled() {
        // Each parameter is a pair of the parameter before it.
        let pairs = ('0'..='9').chain('A'..='Y');
        let pairs: String = pairs.map(|n| format!("S_IS{n}_S{n}_E")).collect();
        let symbol = format!("_Z1f1pIiiE{pairs}");
        assert_eq!(kernel(&symbol).name, "f");
        assert_eq!(kernel(&symbol).signature, symbol);
    }
}
