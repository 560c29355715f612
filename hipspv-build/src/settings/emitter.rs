//! The flags that say what makes SPIR-V.

/// What the user, or an SDK, wants SPIR-V to be made with.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum EmitterChoice {
    /// LLVM's own backend.
    Backend,
    /// `llvm-spirv`.
    Translator,
}

impl EmitterChoice {
    /// The choice that `flag` makes. Clang has one pair for `spirv64` and one for `amdgcnspirv`.
    pub(super) fn of_flag(flag: &str) -> Option<Self> {
        match flag {
            "-fintegrated-objemitter" | "-use-spirv-backend" => Some(Self::Backend),
            "-fno-integrated-objemitter" | "-no-use-spirv-backend" => Some(Self::Translator),
            _ => None,
        }
    }

    /// The choice that wins among `flags`.
    pub(crate) fn last_in(flags: &[String]) -> Option<Self> {
        flags.iter().rev().find_map(|flag| Self::of_flag(flag))
    }
}
