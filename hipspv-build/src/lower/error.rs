//! Why a program cannot be lowered.

use std::fmt;

use super::llvm;

/// Why a module cannot run.
#[derive(Debug, PartialEq, Eq)]
pub(crate) enum Error {
    /// The compiler's output is not a module.
    Malformed(&'static str),
    /// The function with this symbol does something that SPIR-V devices cannot.
    Unsupported {
        construct: Construct,
        function: String,
        position: Option<String>,
    },
}

/// What device code may not contain.
#[derive(Debug, PartialEq, Eq)]
pub(crate) enum Construct {
    /// A use of this symbol, which nothing defines.
    Undefined(String),
    /// A call to this function while it is running.
    Recursion(String),
    IndirectCall,
    InlineAssembly,
    DynamicAlloca,
    /// A `printf` whose format is not a literal.
    VariableFormat,
    /// A `printf` that takes a number's width or precision from a variable.
    VariableWidth,
    WideInteger(u32),
    OversizedArguments,
    /// A call to the intrinsic of this name.
    Intrinsic(String),
}

/// Starts the names of the functions that stand for what repair could not mend.
const MARK: &str = "__hipspv_refused.";

impl Construct {
    /// The undefined function whose call stands for this in a repaired module.
    pub(super) fn mark(&self) -> String {
        match self {
            Self::WideInteger(bits) => format!("{MARK}{bits}"),
            Self::Intrinsic(name) => format!("{MARK}{name}"),
            _ => unreachable!("repair leaves the other constructs as they are"),
        }
    }

    /// What a use of `symbol`, which nothing defines, stands for.
    pub(super) fn undefined(symbol: &str) -> Self {
        let Some(what) = symbol.strip_prefix(MARK) else {
            return Self::Undefined(symbol.to_owned());
        };
        what.parse()
            .map_or_else(|_| Self::Intrinsic(what.to_owned()), Self::WideInteger)
    }

    pub(super) fn in_function(self, symbol: &str) -> Error {
        Error::Unsupported {
            construct: self,
            function: symbol.to_owned(),
            position: None,
        }
    }
}

impl Error {
    /// Whether linking more device code could mend it.
    pub(crate) fn is_undefined_symbol(&self) -> bool {
        matches!(self, Self::Unsupported { construct: Construct::Undefined(symbol), .. } if !is_allocator(symbol))
    }

    /// Adds the source position, from the first of these LLVM assemblies that has it.
    pub(crate) fn locate(mut self, mut assemblies: impl Iterator<Item = String>) -> Self {
        if let Self::Unsupported {
            construct,
            function,
            position,
        } = &mut self
        {
            *position = assemblies.find_map(|text| llvm::locate(&text, construct, function));
        }
        self
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Malformed(why) => write!(f, "the compiler made invalid SPIR-V: {why}"),
            Self::Unsupported {
                construct,
                position: Some(position),
                ..
            } => {
                write!(
                    f,
                    "the program cannot run on SPIR-V\n{position}: error: {construct}"
                )
            }
            Self::Unsupported {
                construct,
                function,
                position: None,
            } => {
                write!(f, "in `{}`: {construct}", plain_name(function))
            }
        }
    }
}

impl fmt::Display for Construct {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        const ROCM: &str = "ROCm has it for AMD targets";
        const BOTH: &str = "ROCm has them for AMD targets, and chipStar on Intel GPUs";
        match self {
            Self::Undefined(symbol) if is_allocator(symbol) => write!(
                f,
                "the built-in headers have no device heap for malloc and new; {ROCM}"
            ),
            Self::Undefined(symbol) => {
                let name = plain_name(symbol);
                write!(f, "undefined device symbol `{name}`")?;
                if name != *symbol {
                    write!(f, " ({symbol})")?;
                }
                Ok(())
            }
            Self::Recursion(callee) => {
                let callee = plain_name(callee);
                write!(
                    f,
                    "`{callee}` is recursive, and SPIR-V has no recursion; {ROCM}"
                )
            }
            Self::IndirectCall => write!(
                f,
                "the built-in SPIR-V path has no calls through function pointers or virtual \
                 functions; {BOTH}"
            ),
            Self::InlineAssembly => write!(f, "SPIR-V has no inline assembly; {ROCM}"),
            Self::DynamicAlloca => write!(f, "SPIR-V has no stack array of variable size; {ROCM}"),
            Self::VariableFormat => write!(f, "SPIR-V has no printf format but a literal; {ROCM}"),
            Self::VariableWidth => write!(
                f,
                "SPIR-V has no variable `*` for a number in printf; {ROCM}"
            ),
            Self::WideInteger(bits) => write!(
                f,
                "SPIR-V has no {bits}-bit arithmetic, which a _BitInt or a long run of packed \
                 bit-fields needs; {ROCM}"
            ),
            Self::Intrinsic(name) => write!(f, "SPIR-V has nothing for `{name}`; {ROCM}"),
            Self::OversizedArguments => f.write_str(
                "the kernel's arguments are too large; pass a pointer to device memory instead",
            ),
        }
    }
}

impl std::error::Error for Error {}

fn is_allocator(symbol: &str) -> bool {
    let operators = ["_Znw", "_Zna", "_Zdl", "_Zda"];
    matches!(symbol, "malloc" | "free") || operators.iter().any(|it| symbol.starts_with(it))
}

/// The qualified name in an Itanium symbol, without template arguments or parameters.
fn plain_name(symbol: &str) -> String {
    let Some(encoding) = symbol.strip_prefix("_Z") else {
        return symbol.to_owned();
    };
    let nested = encoding.starts_with('N');
    let mut rest = encoding.trim_start_matches(['N', 'K', 'L']);
    let mut parts = Vec::new();
    while parts.is_empty() || nested {
        let text = rest.trim_start_matches(|c: char| c.is_ascii_digit());
        let length = rest[..rest.len() - text.len()].parse().ok();
        let Some((part, after)) = length.and_then(|it| text.split_at_checked(it)) else {
            break;
        };
        parts.push(if part.starts_with("_GLOBAL__N") {
            "(anonymous namespace)"
        } else {
            part
        });
        rest = after.trim_start_matches('L');
    }
    if parts.is_empty() {
        symbol.to_owned()
    } else {
        parts.join("::")
    }
}

#[cfg(test)]
mod tests {
    use super::plain_name;

    #[test]
    fn symbols_give_their_qualified_names() {
        for (symbol, name) in [
            ("saxpy", "saxpy"),
            ("_Z5scale4Pair", "scale"),
            ("_ZL3fibi", "fib"),
            ("_ZNK3geo4Mesh4areaEv", "geo::Mesh::area"),
            (
                "_ZN12_GLOBAL__N_14walkIiEEvT_",
                "(anonymous namespace)::walk",
            ),
            ("_Zpl1VS_", "_Zpl1VS_"),
            ("_Z99short", "_Z99short"),
        ] {
            assert_eq!(plain_name(symbol), name);
        }
    }
}
