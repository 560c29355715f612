//! What a library is built with, once that has been chosen.

use camino::Utf8PathBuf;
use hipspv_format::target::Target;

use super::clang::Clang;
use super::pipeline::Pipeline;
use super::support::Support;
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
    /// The headers and the other tools with which it makes an image.
    pub pipeline: Pipeline,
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
