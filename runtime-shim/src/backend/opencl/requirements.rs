//! What a module needs of a device. Drivers may compile what they cannot run, and get it wrong.

use std::collections::HashMap;

use hipspv_format::spirv::{self, Parameter, Storage, Threads};

use crate::backend::cl::DeviceId;
use crate::backend::cl::ffi::*;
use crate::driver::LoadError;

/// Some of SPIR-V's optional capabilities, what they are for, and the extension that brings them.
type Feature = (&'static [u32], &'static str, &'static str);

const FEATURES: &[Feature] = &[
    (&[9], "half-precision arithmetic", "cl_khr_fp16"),
    (&[12], "64-bit atomics", "cl_khr_int64_base_atomics"),
    (
        &[5612, 5613, 5616, 6033, 6034, 6095],
        "floating-point atomics",
        "cl_ext_float_atomics",
    ),
];

/// The features that a module can do without, where twins run in place of its kernels.
const SUBGROUP_FEATURES: &[Feature] = &[
    (&[62], "subgroup votes", "cl_khr_subgroup_non_uniform_vote"),
    (
        &[63],
        "subgroup arithmetic",
        "cl_khr_subgroup_non_uniform_arithmetic",
    ),
    (&[64], "subgroup ballots", "cl_khr_subgroup_ballot"),
    (&[65], "subgroup shuffles", "cl_khr_subgroup_shuffle"),
    (
        &[66],
        "relative subgroup shuffles",
        "cl_khr_subgroup_shuffle_relative",
    ),
    (&[5568], "Intel's subgroup shuffles", "cl_intel_subgroups"),
];

/// What one kernel can need without keeping the rest of its module from running.
const DOUBLES: &str = "double precision (cl_khr_fp64)";
const GENERIC_POINTERS: &str = "generic pointers to shared or local memory";

/// A module of which a device can run some kernels.
pub(super) struct Admitted {
    pub(super) module: spirv::Module,
    /// The other kernels by name, each with the feature that it needs.
    pub(super) left_out: HashMap<String, &'static str>,
    /// The layout of the module's own variables, if the driver cannot hold them.
    pub(super) storage: Option<Storage>,
}

/// What a device offers to modules.
pub(super) struct Abilities {
    name: String,
    versions: String,
    extensions: String,
    /// Empty if the driver does not tell.
    subgroup_sizes: Vec<usize>,
    pub(super) threads: Threads,
    /// Whether a module can have variables of its own in global memory.
    has_variables: bool,
    has_generic_pointers: bool,
}

impl Abilities {
    pub(super) fn of(device: DeviceId) -> Self {
        Self {
            name: device.text(DEVICE_NAME),
            versions: device.text(DEVICE_IL_VERSION),
            extensions: device.text(DEVICE_EXTENSIONS),
            subgroup_sizes: device.array(DEVICE_SUB_GROUP_SIZES_INTEL),
            threads: device.threads(),
            has_variables: device.has_program_variables(),
            has_generic_pointers: device.has_generic_pointers(),
        }
    }

    /// Reads `image`, and refuses it unless the device can run some of its kernels.
    pub(super) fn admit(&self, image: &[u8]) -> Result<Admitted, LoadError> {
        let module = spirv::Module::read(image)?;
        if let Some(feature) = self.lacked_by(&module) {
            return Err(self.refusal(&feature));
        }
        let mut left_out = HashMap::new();
        if !self.has("cl_khr_fp64") {
            let kernels = module.kernels.iter().filter(|it| it.uses_doubles);
            left_out.extend(kernels.map(|it| (it.name.clone(), DOUBLES)));
        }
        if !self.has_generic_pointers {
            let names = module.kernels_with_generic_pointers(image, self.threads)?;
            left_out.extend(names.iter().map(|&it| (it.to_owned(), GENERIC_POINTERS)));
        }
        if left_out.len() == module.kernels.len()
            && let Some(first) = module.kernels.first()
        {
            return Err(self.refusal(left_out[&first.name]));
        }
        let mut storage = None;
        if module.has_global_variables && !self.has_variables {
            let feature = "program-scope variables, as an earlier hipspv built it";
            storage = Some(Storage::of(image)?.ok_or_else(|| self.refusal(feature))?);
        }
        Ok(Admitted {
            module,
            left_out,
            storage,
        })
    }

    /// Whether the device is a poor choice for `image`. Some kernels with doubles do not make it
    /// one, as templates often have instances for both precisions.
    pub(super) fn refuses(&self, image: &[u8]) -> bool {
        let is_enough = |it: Admitted| it.left_out.values().all(|&feature| feature == DOUBLES);
        !self.admit(image).is_ok_and(is_enough)
    }

    /// The error for code that needs `feature`.
    pub(super) fn refusal(&self, feature: &str) -> LoadError {
        LoadError::Unsupported {
            device: self.name.clone(),
            feature: feature.to_owned(),
        }
    }

    fn has(&self, extension: &str) -> bool {
        self.extensions.split_whitespace().any(|it| it == extension)
    }

    /// The first thing that `module` needs and the device lacks.
    fn lacked_by(&self, module: &spirv::Module) -> Option<String> {
        let mut parameters = module.kernels.iter().flat_map(|kernel| &kernel.parameters);
        if module.needs_chipstar || parameters.any(|&p| p == Parameter::Opaque) {
            return Some(
                "chipStar's runtime, as it was built with chipStar's SDK; \
                 point HIP_PATH at that install, or build with HIPSPV_SDK=builtin"
                    .to_owned(),
            );
        }

        let (major, minor) = module.version;
        let version = format!("SPIR-V_{major}.{minor}");
        // Some drivers list only their latest version.
        if !self.versions.split_whitespace().any(|it| *it >= *version) {
            return Some(format!("SPIR-V {major}.{minor}"));
        }

        let without_twin = (module.kernels.iter()).filter(|it| !it.runs_as_twin(self.threads));
        let warp_sizes: Vec<u32> = without_twin.filter_map(|it| it.subgroup_size).collect();
        let of_subgroups = SUBGROUP_FEATURES.iter().filter(|_| !warp_sizes.is_empty());
        let is_lacked = |(capabilities, _, extension): &&Feature| {
            capabilities.iter().any(|c| module.capabilities.contains(c)) && !self.has(extension)
        };
        if let Some((_, purpose, extension)) = FEATURES.iter().chain(of_subgroups).find(is_lacked) {
            return Some(format!("{purpose} ({extension})"));
        }

        let offered = &self.subgroup_sizes;
        let is_lacked = |&size: &u32| !offered.is_empty() && !offered.contains(&(size as usize));
        let size = warp_sizes.into_iter().find(is_lacked)?;
        Some(format!("warps of {size} threads"))
    }
}

impl From<spirv::Error> for LoadError {
    fn from(error: spirv::Error) -> Self {
        let log = error.to_string();
        Self::Build { log }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const SHUFFLE: &str = "cl_khr_subgroup_shuffle";

    /// A module with one kernel, which shuffles.
    fn module(has_emulated_twin: bool) -> spirv::Module {
        spirv::Module {
            version: (1, 3),
            capabilities: vec![6, 65],
            extensions: vec![],
            needs_chipstar: false,
            has_indirect_access: false,
            has_reset_kernel: false,
            has_global_variables: false,
            kernels: vec![spirv::Kernel {
                name: "k".into(),
                parameters: vec![],
                static_shared_memory: 0,
                subgroup_size: Some(32),
                uses_doubles: false,
                has_emulated_twin,
                frame_size: None,
            }],
            variables: vec![],
        }
    }

    fn gpu(versions: &str, extensions: &str, subgroup_sizes: &[usize]) -> Abilities {
        Abilities {
            name: "a GPU".into(),
            versions: versions.into(),
            extensions: extensions.into(),
            subgroup_sizes: subgroup_sizes.into(),
            threads: Threads::SideBySide,
            has_variables: true,
            has_generic_pointers: true,
        }
    }

    #[test]
    fn what_is_missing_is_named() {
        for (versions, extensions, sizes, expected) in [
            ("SPIR-V_1.4", SHUFFLE, &[][..], None),
            ("SPIR-V_1.0 SPIR-V_1.3", SHUFFLE, &[16, 32], None),
            ("SPIR-V_1.0 SPIR-V_1.2", SHUFFLE, &[], Some("SPIR-V 1.3")),
            ("SPIR-V_1.4", SHUFFLE, &[8, 16], Some("warps of 32 threads")),
            (
                "SPIR-V_1.4",
                "cl_khr_subgroup_shuffle_relative",
                &[],
                Some("subgroup shuffles (cl_khr_subgroup_shuffle)"),
            ),
        ] {
            let lacked = gpu(versions, extensions, sizes).lacked_by(&module(false));
            assert_eq!(lacked.as_deref(), expected);
        }
    }

    #[test]
    fn a_twin_needs_no_subgroups() {
        assert_eq!(gpu("SPIR-V_1.4", "", &[8]).lacked_by(&module(true)), None);
    }
}
