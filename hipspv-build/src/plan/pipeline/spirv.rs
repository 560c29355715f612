//! What the pipelines that end in SPIR-V share.

use super::recipe::Reading;
use crate::host_target::{HostTarget, System};

pub(super) const OFFLOAD_FLAG: &str = "--offload=spirv64";

/// The first clang whose backend makes valid debug information.
pub(super) const FIRST_WITH_DEBUG_INFORMATION: u32 = 23;

pub(super) const WARP_SIZE: u32 = 32;

pub(super) fn host_flags(host: &HostTarget) -> Vec<String> {
    let mut flags = vec![host.clang_flag()];
    if host.system() == System::WindowsMsvc {
        // For SPIR-V that mode would build in a `size_t` of 32 bits.
        flags.push("-fno-ms-compatibility".to_owned());
    }
    flags
}

/// Whether the last of the user's flags that sets a level of debug information asks for some.
pub(super) fn wants_lines(user_flags: &[String]) -> bool {
    let level = |flag: &String| {
        let kind = flag.strip_prefix("-g")?;
        match kind.trim_start_matches("gdb") {
            "0" => Some(false),
            "" | "1" | "2" | "3" | "mlt" | "line-tables-only" | "line-directives-only" => {
                Some(true)
            }
            _ => kind.starts_with("dwarf").then_some(true),
        }
    };
    user_flags.iter().rev().find_map(level).unwrap_or(false)
}

/// The flags that allow line tables at most, since no emitter makes valid SPIR-V of types. Most
/// drivers of clang give SPIR-V no debug information, so the compiler proper is asked.
pub(super) fn debug_flags(with_lines: bool) -> Vec<String> {
    let lines = ["-Xclang", "-debug-info-kind=line-tables-only"];
    let flags = ["-g0"]
        .into_iter()
        .chain(lines.into_iter().filter(|_| with_lines));
    flags.map(str::to_owned).collect()
}

/// The same for a module whose debug information is what LLVM's backend writes.
pub(super) fn backend_debug_flags(reading: &Reading) -> Vec<String> {
    let is_valid = reading.clang.version >= FIRST_WITH_DEBUG_INFORMATION;
    debug_flags(is_valid && wants_lines(reading.user_flags))
}
