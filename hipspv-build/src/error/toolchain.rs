//! What can be missing or unfit, and the remedy for each.

use std::fmt;

use camino::Utf8PathBuf;

/// A compiler, tool or SDK is missing or unfit.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum ToolchainError {
    /// This crate was compiled without its `engine` feature, and so can only use prebuilt code.
    NoEngine,
    /// There is no clang anywhere that we look.
    NoClang,
    /// `HIP_CLANG_PATH` names a place without clang.
    NoClangIn(Utf8PathBuf),
    /// A clang does not run, or its answers make no sense.
    Broken {
        /// The compiler.
        clang: Utf8PathBuf,
        /// What it or the system said.
        output: String,
    },
    /// A clang is Apple's, which compiles for no GPU.
    Apple(Utf8PathBuf),
    /// A clang is older than we support.
    TooOld {
        /// The compiler.
        clang: Utf8PathBuf,
        /// Its major version.
        version: u32,
    },
    /// A clang lacks something that the targets need.
    Lacks {
        /// The compiler.
        clang: Utf8PathBuf,
        /// Its major version.
        version: u32,
        /// What it lacks.
        part: Part,
    },
    /// No ROCm device libraries have what a processor needs.
    NoDeviceLibraries {
        /// The processor.
        processor: String,
        /// The folders with libraries that do not serve, each with the reason.
        unfit: Vec<(Utf8PathBuf, Unfit)>,
    },
    /// chipStar was asked for, and there is none.
    NoChipStar,
    /// A chipStar install lacks one of its files.
    IncompleteChipStar(Utf8PathBuf),
    /// ROCm was asked for, and there is none with headers.
    NoRocm,
    /// libclang found errors in a source that clang compiles.
    LibclangDisagrees(String),
}

/// Why a folder of ROCm's device libraries cannot be used.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Unfit {
    /// They are older than the processor.
    TooOld,
    /// They were written by a newer LLVM than that of the clang which must read them.
    TooNew {
        /// The major version that wrote them.
        llvm: u32,
        /// The compiler's major version.
        clang: u32,
    },
    /// Their `ocml.bc` is not LLVM's bitcode.
    NotBitcode,
}

/// Something that goes with a clang.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Part {
    /// LLVM's AMDGPU backend.
    AmdBackend,
    /// LLVM's SPIR-V backend.
    SpirvBackend,
    /// LLVM's SPIR-V backend, or else `llvm-spirv`.
    SpirvEmitter,
    /// `llvm-spirv`.
    Translator,
    /// The library through which sources are read for their bindings.
    Libclang,
    /// An LLVM tool of the same version.
    Tool(Tool),
}

/// An LLVM tool other than clang.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Tool {
    /// Links AMD code objects.
    Lld,
    /// Runs chipStar's passes.
    Opt,
    /// Compresses bundles.
    Bundler,
    /// Translates bitcode to SPIR-V.
    LlvmSpirv,
    /// Disassembles AMD code objects.
    Objdump,
    /// Disassembles bitcode.
    Dis,
}

impl Tool {
    /// The program's name, without a version suffix.
    pub fn name(self) -> &'static str {
        match self {
            Self::Lld => "lld",
            Self::Opt => "opt",
            Self::Bundler => "clang-offload-bundler",
            Self::LlvmSpirv => "llvm-spirv",
            Self::Objdump => "llvm-objdump",
            Self::Dis => "llvm-dis",
        }
    }
}

impl ToolchainError {
    /// The major version of the oldest clang that is supported.
    pub(crate) const OLDEST_CLANG: u32 = 19;
}

const SETUP: &str = "run `cargo hipspv setup` for a whole toolchain (it needs no root)";

impl fmt::Display for ToolchainError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let oldest = Self::OLDEST_CLANG;
        match self {
            Self::NoEngine => write!(
                f,
                "the `engine` feature of hipspv-build is off\nturn it on with \
                 `cargo add --build hipspv-build@{} --features engine`",
                env!("CARGO_PKG_VERSION")
            ),
            Self::NoClang => write!(
                f,
                "no clang found\n{SETUP}, or put clang {oldest} or newer on PATH, or name \
                 its folder in HIP_CLANG_PATH"
            ),
            Self::NoClangIn(path) => write!(
                f,
                "HIP_CLANG_PATH is {path}, which holds no clang\nname the folder that does, or unset it"
            ),
            Self::Broken { clang, output } => write!(f, "{clang} does not work: {output}\n{SETUP}"),
            Self::Apple(clang) => write!(
                f,
                "{clang} is Apple's clang, which compiles for no GPU\n{SETUP}, or \
                 `brew install llvm lld`"
            ),
            Self::TooOld { clang, version } => write!(
                f,
                "{clang} is clang {version}, and hipspv needs {oldest} or newer\n{SETUP}"
            ),
            Self::Lacks {
                clang,
                version,
                part,
            } => {
                write!(f, "clang {version} at {clang} has no ")?;
                match part {
                    Part::AmdBackend => write!(f, "AMDGPU backend\n{SETUP}"),
                    Part::SpirvBackend => write!(
                        f,
                        "SPIR-V backend, which a flag asks for\nremove that flag, or {SETUP}"
                    ),
                    Part::SpirvEmitter => {
                        write!(
                            f,
                            "SPIR-V backend\ninstall llvm-spirv-{version}, or {SETUP}"
                        )
                    }
                    Part::Translator => write!(f, "translator\ninstall llvm-spirv-{version}"),
                    Part::Libclang => write!(
                        f,
                        "libclang beside it\ninstall libclang {version}, or name its folder in \
                         LIBCLANG_PATH, or {SETUP}"
                    ),
                    Part::Tool(tool) => write!(
                        f,
                        "`{0}` beside it\ninstall `{0}` of LLVM {version}, or {SETUP}",
                        tool.name()
                    ),
                }
            }
            Self::NoDeviceLibraries { processor, unfit } => {
                writeln!(f, "no ROCm device libraries for {processor}")?;
                for (folder, reason) in unfit {
                    writeln!(f, "those in {folder} {reason}")?;
                }
                write!(
                    f,
                    "name a folder that has them in HIP_DEVICE_LIB_PATH, or {SETUP}"
                )
            }
            Self::NoChipStar => f.write_str(
                "the SDK is set to `chipstar`, but there is no chipStar\nname its install in \
                 HIP_PATH, or put its `hipconfig` on PATH",
            ),
            Self::IncompleteChipStar(path) => write!(
                f,
                "the chipStar install has no {path}\nreinstall it, or set HIPSPV_SDK=builtin"
            ),
            Self::NoRocm => f.write_str(
                "the SDK is set to `rocm`, but no ROCm with HIP headers was found\nname its \
                 install in ROCM_PATH",
            ),
            Self::LibclangDisagrees(source) => write!(
                f,
                "clang compiles {source}, but libclang cannot read it\nthe two must be of one \
                 version: `cargo hipspv doctor` shows both"
            ),
        }
    }
}

impl fmt::Display for Unfit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::TooOld => f.write_str("are too old for it"),
            Self::TooNew { llvm, clang } => {
                write!(f, "are from LLVM {llvm}, which clang {clang} cannot read")
            }
            Self::NotBitcode => f.write_str("are not LLVM bitcode"),
        }
    }
}

impl std::error::Error for ToolchainError {}
