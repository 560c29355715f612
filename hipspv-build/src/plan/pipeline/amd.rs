//! What the two pipelines for ROCm share.

use super::recipe::{Reading, owned};
use crate::host_target::{HostTarget, System};
use crate::toolchain::Rocm;

/// The first clang that does not define `__AMDGCN_WAVEFRONT_SIZE`.
const FIRST_WITHOUT_WAVE_MACRO: u32 = 22;

pub(super) fn host_flags(host: &HostTarget) -> Vec<String> {
    if host.system() != System::MacOs {
        return vec![host.clang_flag()];
    }
    // Before 23, clang's driver for Apple gives an AMD compile every flag twice. So the driver is
    // told of another system, and only the compiler proper of the real one.
    let for_driver = format!("--target={}", host.clang_triple_on("unknown-linux-gnu"));
    let real = host.clang_triple();
    owned(&[
        &for_driver,
        "-fsigned-char",
        "-Xclang",
        "-aux-triple",
        "-Xclang",
        &real,
    ])
}

/// The flags for the headers of `rocm`, or else for the built-in ones.
pub(super) fn header_flags(
    reading: &Reading,
    rocm: Option<&Rocm>,
    wave_size: Option<u32>,
) -> Vec<String> {
    let Some(rocm) = rocm else {
        let define = wave_size.map(|size| format!("-D__HIPSPV_WAVE{size}__"));
        return reading.builtin_headers(define.as_deref());
    };
    let (major, minor) = rocm.version;
    let mut flags = vec![
        format!("--hip-path={}", rocm.root),
        format!("--hip-version={major}.{minor}"),
        "-D__HIP_PLATFORM_AMD__".to_owned(),
    ];
    if !rocm.is_system() {
        // The driver would put the folder last, behind a distribution's ROCm headers.
        flags.extend(owned(&["-isystem", rocm.root.join("include").as_str()]));
    }
    if major < 7 && reading.clang.version >= FIRST_WITHOUT_WAVE_MACRO {
        let size = wave_size.unwrap_or(64);
        flags.extend(["", "__"].map(|end| format!("-D__AMDGCN_WAVEFRONT_SIZE{end}={size}")));
    }
    if major < 6 && reading.clang.version >= FIRST_WITHOUT_WAVE_MACRO {
        flags.extend(owned(&["-include", reading.support.rocm_bridge().as_str()]));
    }
    flags
}
