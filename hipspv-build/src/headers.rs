//! The built-in HIP headers, embedded so that the engine needs no files beside it.

macro_rules! embed {
    ($($path:literal,)*) => {
        &[$(($path, include_str!(concat!("../include/", $path)))),*]
    };
}

/// Each header's path under the include folder, and its text.
pub(crate) const FILES: &[(&str, &str)] = embed![
    "complex",
    "hip/device_functions.h",
    "hip/driver_types.h",
    "hip/hip_bf16.h",
    "hip/hip_bfloat16.h",
    "hip/hip_common.h",
    "hip/hip_complex.h",
    "hip/hip_cooperative_groups.h",
    "hip/hip_fp16.h",
    "hip/hip_math_constants.h",
    "hip/hip_runtime.h",
    "hip/hip_runtime_api.h",
    "hip/hip_vector_types.h",
    "hip/hip_version.h",
    "hip/math_functions.h",
    "hipspv/api/device.h",
    "hipspv/api/errors.h",
    "hipspv/api/typed.h",
    "hipspv/assert.h",
    "hipspv/atomics.h",
    "hipspv/barriers.h",
    "hipspv/base.h",
    "hipspv/diagnostics.h",
    "hipspv/indices.h",
    "hipspv/integer.h",
    "hipspv/math/extra.h",
    "hipspv/math/libm.h",
    "hipspv/math/minmax.h",
    "hipspv/math/overloads.h",
    "hipspv/math/rounding.h",
    "hipspv/math/special.h",
    "hipspv/narrow/arithmetic.h",
    "hipspv/narrow/formats.h",
    "hipspv/narrow/types.h",
    "hipspv/prelude.h",
    "hipspv/standard.h",
    "hipspv/target/amdgcn.h",
    "hipspv/target/spirv.h",
    "hipspv/target/spirv_special.h",
    "hipspv/target/spirv_windows.h",
    "hipspv/unsupported.h",
    "hipspv/warp.h",
    "new",
];

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;
    use std::path::Path;

    #[test]
    fn lists_the_whole_folder() {
        let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("include");
        let pattern = glob::Pattern::escape(folder.to_str().unwrap()) + "/**/*";
        let on_disk: BTreeSet<_> = glob::glob(&pattern)
            .unwrap()
            .map(Result::unwrap)
            .filter(|path| path.is_file())
            .collect();
        let listed = super::FILES.iter().map(|(path, _)| folder.join(path));
        assert_eq!(listed.collect::<BTreeSet<_>>(), on_disk);
    }
}
