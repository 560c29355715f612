//! What the plan asks of a pipeline.

use camino::Utf8PathBuf;

use crate::host_target::HostTarget;
use crate::plan::graph::Plan;
use crate::plan::image::Image;
use crate::plan::unit::Prelude;
use crate::settings::Settings;
use crate::toolchain::{Clang, Pipeline, Support};

/// How one pipeline has clang read sources, and what it makes of them.
///
/// No method has a default, so that a new pipeline cannot inherit another vendor's answer. The
/// methods that give flags are in the order of the command line.
pub(crate) trait Recipe {
    /// The flags that tell a device pass which host it is for.
    fn host_flags(&self, host: &HostTarget) -> Vec<String>;

    /// The flag that names the device target, in the host pass too.
    fn offload_flag(&self, clang: &Clang) -> String;

    /// The vendor's bitcode that a device pass links in.
    fn device_libraries(&self) -> Libraries;

    /// The flags that host and device passes must agree on.
    fn abi_flags(&self, reading: &Reading) -> Vec<String>;

    /// The flags that bring in the HIP headers, in the host pass too.
    fn header_flags(&self, reading: &Reading) -> Vec<String>;

    /// The flags that end a device pass's command line, where they win over the user's.
    fn overriding_flags(&self, reading: &Reading) -> Vec<String>;

    /// The number of lanes in a warp, unless that is known only at run time.
    fn warp_size(&self, user_flags: &[String]) -> Option<u32>;

    /// Adds the steps that make `image`, and returns its file.
    fn image(&self, plan: &mut Plan, image: &Image) -> Utf8PathBuf;
}

pub(crate) fn recipe(pipeline: &Pipeline) -> &dyn Recipe {
    match pipeline {
        Pipeline::BuiltinSpirv(recipe) => recipe,
        Pipeline::ChipStarSpirv(recipe) => recipe,
        Pipeline::AmdCodeObject(recipe) => recipe,
        Pipeline::AmdSpirv(recipe) => recipe,
    }
}

/// What the flags of a pass may depend on.
pub(crate) struct Reading<'a> {
    pub(crate) settings: &'a Settings,
    pub(crate) clang: &'a Clang,
    pub(crate) support: &'a Support,
    pub(crate) prelude: Prelude,
    pub(crate) user_flags: &'a [String],
}

impl Reading<'_> {
    /// The flags that bring in the built-in headers, with the target's own `define` if it has one.
    pub(super) fn builtin_headers(&self, define: Option<&str>) -> Vec<String> {
        let folder = self.support.include_dir();
        let mut flags = vec!["-nogpuinc", "-nohipwrapperinc", "-isystem", folder.as_str()];
        flags.extend(["-include", "hipspv/prelude.h"]);
        flags.extend(define);
        flags.extend((self.prelude != Prelude::Light).then_some("-D__HIPSPV_HOSTED__"));
        owned(&flags)
    }
}

/// The vendor's bitcode that a device pass links in.
pub(crate) struct Libraries {
    /// The file or folder that holds it.
    pub(crate) path: Option<Utf8PathBuf>,
    pub(crate) flags: Vec<String>,
}

impl Libraries {
    pub(super) fn none() -> Self {
        Self {
            path: None,
            flags: owned(&["-nogpulib"]),
        }
    }
}

pub(super) fn owned(flags: &[&str]) -> Vec<String> {
    flags.iter().map(|&flag| flag.to_owned()).collect()
}
