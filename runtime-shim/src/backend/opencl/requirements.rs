//! What a module needs of a device. Drivers may compile what they cannot run, and get it wrong.

use hipspv_format::spirv::{self, Parameter};

use crate::backend::cl::DeviceId;
use crate::backend::cl::ffi::*;

/// SPIR-V's optional capabilities, what they are for, and the OpenCL extension that brings them.
const CAPABILITIES: &[(&[u32], &str, &str)] = &[
    (&[9], "half-precision arithmetic", "cl_khr_fp16"),
    (&[10], "double precision", "cl_khr_fp64"),
    (&[12], "64-bit atomics", "cl_khr_int64_base_atomics"),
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
    (
        &[5612, 5613, 5616, 6033, 6034, 6095],
        "floating-point atomics",
        "cl_ext_float_atomics",
    ),
];

/// The first thing that `module` needs and `device` lacks.
pub(super) fn unmet(module: &spirv::Module, device: DeviceId) -> Option<String> {
    unmet_by(
        module,
        &device.text(DEVICE_IL_VERSION),
        &device.text(DEVICE_EXTENSIONS),
        &device.array(DEVICE_SUB_GROUP_SIZES_INTEL),
    )
}

/// `subgroup_sizes` is empty if the driver does not tell.
fn unmet_by(
    module: &spirv::Module,
    versions: &str,
    extensions: &str,
    subgroup_sizes: &[usize],
) -> Option<String> {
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
    if !versions
        .split_whitespace()
        .any(|offered| *offered >= *version)
    {
        return Some(format!("SPIR-V {major}.{minor}"));
    }

    let is_unmet = |&&(capabilities, _, extension): &&(&[u32], &str, &str)| {
        capabilities.iter().any(|c| module.capabilities.contains(c))
            && !extensions
                .split_whitespace()
                .any(|offered| offered == extension)
    };
    if let Some((_, purpose, extension)) = CAPABILITIES.iter().find(is_unmet) {
        return Some(format!("{purpose} ({extension})"));
    }

    let mut pinned = module
        .kernels
        .iter()
        .filter_map(|kernel| kernel.subgroup_size);
    let size = pinned
        .find(|&size| !subgroup_sizes.is_empty() && !subgroup_sizes.contains(&(size as usize)))?;
    Some(format!("warps of {size} threads"))
}

#[cfg(test)]
mod tests {
    use hipspv_format::spirv::Kernel;

    use super::*;

    #[test]
    fn what_is_missing_is_named() {
        let module = spirv::Module {
            version: (1, 3),
            capabilities: vec![6, 65],
            extensions: vec![],
            needs_chipstar: false,
            has_indirect_access: false,
            has_reset_kernel: false,
            kernels: vec![Kernel {
                name: "k".into(),
                parameters: vec![],
                static_shared_memory: 0,
                subgroup_size: Some(32),
                has_emulated_twin: false,
                frame_size: None,
            }],
            variables: vec![],
        };
        let shuffle = "cl_khr_fp64 cl_khr_subgroup_shuffle";
        for (versions, extensions, sizes, expected) in [
            ("SPIR-V_1.4", shuffle, &[][..], None),
            ("SPIR-V_1.0 SPIR-V_1.3", shuffle, &[16, 32], None),
            ("SPIR-V_1.0 SPIR-V_1.2", shuffle, &[], Some("SPIR-V 1.3")),
            ("SPIR-V_1.4", shuffle, &[8, 16], Some("warps of 32 threads")),
            (
                "SPIR-V_1.4",
                "cl_khr_subgroup_shuffle_relative",
                &[],
                Some("subgroup shuffles (cl_khr_subgroup_shuffle)"),
            ),
        ] {
            assert_eq!(
                unmet_by(&module, versions, extensions, sizes).as_deref(),
                expected
            );
        }
    }
}
