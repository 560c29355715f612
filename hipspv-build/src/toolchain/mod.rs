//! The compilers, SDKs and tools that a build uses. With the plan, this is the only place that
//! knows how they differ.

mod chipstar;
mod clang;
mod finder;
mod locate;
mod rocm;
mod support;

use camino::Utf8PathBuf;
use hipspv_format::target::Target;

pub use self::chipstar::ChipStar;
pub use self::clang::Clang;
pub(crate) use self::finder::Finder;
pub use self::rocm::{DeviceLibraries, Rocm};
pub(crate) use self::support::Support;
use crate::host::Cxx;
use crate::library::Link;
use crate::view::View;

/// All that one library is built with.
#[derive(Clone, Debug)]
pub(crate) struct Toolchain {
    /// One for each device target, in the targets' order. There is at least one.
    pub(crate) compilers: Vec<Compiler>,
    /// What compresses the bundles, if they are to be compressed.
    pub(crate) bundler: Option<Utf8PathBuf>,
    pub(crate) support: Support,
    /// The host target's C++ headers, flags and library.
    pub(crate) cxx: Cxx,
    /// The vendor's runtime, if host code is linked straight to one.
    pub(crate) runtime: Option<Link>,
}

/// What compiles one device target.
#[derive(Clone, Debug)]
pub struct Compiler {
    /// The target.
    pub target: Target,
    /// The compiler proper.
    pub clang: Clang,
    /// The library through which its view of the sources is read.
    pub libclang: Utf8PathBuf,
    /// Whose headers it uses.
    pub sdk: Sdk,
    /// How it makes an image.
    pub backend: Backend,
}

/// A set of HIP headers.
#[derive(Clone, Debug)]
pub enum Sdk {
    /// Ours.
    Builtin,
    /// chipStar's.
    ChipStar {
        /// The install.
        install: ChipStar,
        /// The bitcode that its headers call into.
        device_library: Utf8PathBuf,
        /// The passes that make a linked module fit for its runtime.
        pass_plugin: Utf8PathBuf,
        /// What runs those.
        opt: Utf8PathBuf,
    },
    /// ROCm's.
    Rocm(Rocm),
}

/// What makes an image of compiled code.
#[derive(Clone, Debug)]
pub enum Backend {
    /// LLVM's own SPIR-V backend.
    Spirv,
    /// The `llvm-spirv` at this path.
    Translator(Utf8PathBuf),
    /// LLVM's AMDGPU backend.
    Amdgpu {
        /// The linker.
        lld: Utf8PathBuf,
        /// The maths and runtime bitcode.
        libraries: DeviceLibraries,
    },
}

impl Toolchain {
    /// The compiler for a pass. The host's is that of the first target.
    pub(crate) fn compiler(&self, view: &View) -> &Compiler {
        let mut compilers = self.compilers.iter();
        let own = compilers.find(|compiler| *view == View::Device(compiler.target.clone()));
        own.unwrap_or(&self.compilers[0])
    }

    /// The view of each device target.
    pub(crate) fn device_views(&self) -> impl Iterator<Item = View> {
        self.compilers
            .iter()
            .map(|compiler| View::Device(compiler.target.clone()))
    }
}
