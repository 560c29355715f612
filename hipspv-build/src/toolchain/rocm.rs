//! A ROCm install's HIP headers.

use camino::{Utf8Path, Utf8PathBuf};

use crate::files;

/// A ROCm install that has HIP's headers.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Rocm {
    /// The folder above `include`.
    pub root: Utf8PathBuf,
    /// HIP's major and minor version.
    pub version: (u32, u32),
    /// Whether the user chose it. One that was only found gives way if it does not work.
    pub is_named: bool,
}

impl Rocm {
    pub(super) fn at(root: &Utf8Path, is_named: bool) -> Option<Self> {
        // chipStar has a `hip_version.h` too.
        let headers = root.join("include/hip");
        headers
            .join("amd_detail/amd_hip_runtime.h")
            .is_file()
            .then_some(())?;
        let text = files::read_text(&headers.join("hip_version.h")).ok()?;
        let number = |name: &str| {
            text.split(name)
                .nth(1)?
                .split_whitespace()
                .next()?
                .parse()
                .ok()
        };
        Some(Self {
            root: root.to_owned(),
            version: (
                number("#define HIP_VERSION_MAJOR")?,
                number("#define HIP_VERSION_MINOR")?,
            ),
            is_named,
        })
    }

    /// Whether its headers lie among the C library's, as a distribution's do.
    pub(crate) fn is_system(&self) -> bool {
        self.root == "/usr"
    }
}
