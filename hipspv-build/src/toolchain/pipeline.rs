//! The ways from a source to a device image, each with all that it needs beside clang.

use camino::Utf8PathBuf;
use hipspv_format::target::AmdTarget;

use super::chipstar::ChipStar;
use super::device_libraries::DeviceLibraries;
use super::rocm::Rocm;

/// A way from a source to a device image.
///
/// This is exhaustive on purpose. Match it without a wildcard, so that the compiler points at
/// each place that a new pipeline must be added to.
#[derive(Clone, Debug)]
pub enum Pipeline {
    /// `spirv64`, with the built-in headers and lowering.
    BuiltinSpirv(BuiltinSpirv),
    /// `spirv64`, with a chipStar install.
    ChipStarSpirv(ChipStarSpirv),
    /// Machine code for an AMD processor.
    AmdCodeObject(AmdCodeObject),
    /// `amdgcnspirv`.
    AmdSpirv(AmdSpirv),
}

/// What makes SPIR-V with no SDK.
#[derive(Clone, Debug)]
pub struct BuiltinSpirv {
    /// What turns LLVM's code into SPIR-V.
    pub emitter: Emitter,
}

/// What makes SPIR-V as chipStar's own `hipcc` does.
#[derive(Clone, Debug)]
pub struct ChipStarSpirv {
    /// The install.
    pub install: ChipStar,
    /// The bitcode that its headers call into.
    pub device_library: Utf8PathBuf,
    /// The passes that make a linked module fit for its runtime.
    pub pass_plugin: Utf8PathBuf,
    /// What runs those passes.
    pub opt: Utf8PathBuf,
    /// What turns LLVM's code into SPIR-V.
    pub emitter: Emitter,
}

/// What makes machine code for one AMD processor.
#[derive(Clone, Debug)]
pub struct AmdCodeObject {
    /// The processor and its features.
    pub target: AmdTarget,
    /// The install whose headers are used in place of the built-in ones.
    pub rocm: Option<Rocm>,
    /// The linker.
    pub lld: Utf8PathBuf,
    /// The maths and runtime bitcode.
    pub libraries: DeviceLibraries,
}

/// What makes the SPIR-V that ROCm finishes compiling at run time.
#[derive(Clone, Debug)]
pub struct AmdSpirv {
    /// The install whose headers are used in place of the built-in ones.
    pub rocm: Option<Rocm>,
    /// What turns LLVM's code into SPIR-V.
    pub emitter: Emitter,
}

/// What turns LLVM's code into SPIR-V.
#[derive(Clone, Debug)]
pub enum Emitter {
    /// LLVM's own SPIR-V backend.
    Llvm,
    /// The `llvm-spirv` at this path.
    Translator(Utf8PathBuf),
}

/// A set of HIP headers.
#[derive(Clone, Copy, Debug)]
pub enum Sdk<'a> {
    /// The headers that this crate carries.
    Builtin,
    /// The headers of a chipStar install.
    ChipStar(&'a ChipStar),
    /// The headers of a ROCm install.
    Rocm(&'a Rocm),
}

impl Pipeline {
    /// Whose headers it compiles with.
    pub fn sdk(&self) -> Sdk<'_> {
        match self {
            Self::BuiltinSpirv(_) => Sdk::Builtin,
            Self::ChipStarSpirv(chipstar) => Sdk::ChipStar(&chipstar.install),
            Self::AmdCodeObject(AmdCodeObject { rocm, .. })
            | Self::AmdSpirv(AmdSpirv { rocm, .. }) => {
                rocm.as_ref().map_or(Sdk::Builtin, Sdk::Rocm)
            }
        }
    }

    /// What emits its images, if they are SPIR-V.
    pub fn emitter(&self) -> Option<&Emitter> {
        match self {
            Self::BuiltinSpirv(BuiltinSpirv { emitter })
            | Self::ChipStarSpirv(ChipStarSpirv { emitter, .. })
            | Self::AmdSpirv(AmdSpirv { emitter, .. }) => Some(emitter),
            Self::AmdCodeObject(_) => None,
        }
    }
}
