//! What the two pipelines for `spirv64` share.

use crate::host_target::{HostTarget, System};

pub(super) const OFFLOAD_FLAG: &str = "--offload=spirv64";

/// The translator makes invalid SPIR-V of debug information, and drivers use none.
pub(super) const NO_DEBUG_INFORMATION: &str = "-g0";

pub(super) const WARP_SIZE: u32 = 32;

pub(super) fn host_flags(host: &HostTarget) -> Vec<String> {
    let mut flags = vec![host.clang_flag()];
    if host.system() == System::WindowsMsvc {
        // For SPIR-V that mode would build in a `size_t` of 32 bits.
        flags.push("-fno-ms-compatibility".to_owned());
    }
    flags
}
