//! What to install.

/// Lists of conda match specs, such as `lld=22`.
#[derive(Clone, Copy, Debug, Default)]
pub struct Packages<'a> {
    /// The installation fails without these.
    pub required: &'a [&'a str],
    /// These are left out, with a warning, on a platform that conda-forge does not build them for.
    pub where_available: &'a [&'a str],
    /// These hold only files that suit every platform, though conda-forge builds them for x86-64
    /// Linux alone. That build is installed everywhere, without its dependencies.
    pub portable: &'a [&'a str],
}

/// The compiler, AMD's maths libraries and a CPU device.
pub const TOOLCHAIN: Packages<'static> = Packages {
    required: &[
        "clangxx=22",
        "clang-tools=22",
        "libclang=22",
        "lld=22",
        "llvm-tools=22",
    ],
    // conda-forge's PoCL for Windows takes no SPIR-V, so it could run none of our kernels.
    where_available: if cfg!(windows) { &[] } else { &["pocl-cpu=7"] },
    portable: &["rocm-device-libs=6.4"],
};
