//! The conda packages that the tests use.

use std::path::PathBuf;

use hipspv_conda::{self as conda, Packages, Prefix, Result};

/// Each has its own prefix, as they need different versions of LLVM.
const TEST_TOOLS: [(&str, &[&str]); 4] = [
    ("intel", &["intel-opencl-rt"]),
    ("rocm", &["hip-runtime-amd", "rocm-device-libs"]),
    ("clang23", &["clangxx=23", "libclang13=23"]),
    ("spirv", &["llvm-spirv-19", "spirv-tools"]),
];

pub(crate) fn install_toolchain() -> Result<()> {
    Prefix::lock(&conda::toolchain_folder()?)?.ensure(conda::TOOLCHAIN)
}

pub(crate) fn install_test_tools() -> Result<()> {
    TEST_TOOLS.into_iter().try_for_each(|(name, required)| {
        Prefix::lock(&test_tool(name)?)?.ensure(Packages {
            required,
            ..Packages::default()
        })
    })
}

pub(crate) fn test_tool(name: &str) -> Result<PathBuf> {
    Ok((conda::toolchain_folder()?.with_file_name("test-tools")).join(name))
}
