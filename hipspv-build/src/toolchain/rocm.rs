//! A ROCm install's HIP headers, and ROCm's device libraries.

use camino::{Utf8Path, Utf8PathBuf};
use hipspv_format::target::AmdTarget;

use super::Clang;
use super::locate::Places;
use crate::error::ToolchainError;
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

/// The folder of bitcode that AMD code is linked with, and the code object version to make.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct DeviceLibraries {
    /// The folder that holds `ocml.bc`.
    pub folder: Utf8PathBuf,
    /// The version that the widest range of runtimes loads, of those that the libraries allow.
    pub code_object_version: u32,
}

impl DeviceLibraries {
    /// The first libraries that serve `target`. Those of the SDK whose headers are used, if any,
    /// come before those that go with the compiler.
    pub(super) fn find(
        target: &AmdTarget,
        clang: &Clang,
        sdk: Option<&Rocm>,
        places: &Places,
    ) -> Result<Self, ToolchainError> {
        let beside_clang = [clang.resource_dir.as_path(), clang.lib_dir()];
        let mut folders: Vec<Utf8PathBuf> = match &places.device_lib_path {
            Some(named) => vec![named.clone()],
            None => (sdk.map(|rocm| rocm.root.as_path()).into_iter())
                .chain(places.named_roots.iter().map(Utf8PathBuf::as_path))
                .chain(beside_clang)
                .chain(
                    places
                        .setup
                        .iter()
                        .chain(&places.other_roots)
                        .map(Utf8PathBuf::as_path),
                )
                .flat_map(layouts)
                .collect(),
        };
        let mut seen = std::collections::HashSet::new();
        folders.retain(|folder| folder.join("ocml.bc").is_file() && seen.insert(folder.clone()));
        let found = folders
            .iter()
            .find_map(|folder| Self::serving(target, folder));
        found.ok_or_else(|| ToolchainError::NoDeviceLibraries {
            processor: target.processor.clone(),
            too_old: folders,
        })
    }

    fn serving(target: &AmdTarget, folder: &Utf8Path) -> Option<Self> {
        let has = |name: String| folder.join(name).is_file();
        let isa = target.processor.trim_start_matches("gfx");
        // Version 5 loads from ROCm 5.2 on. Generic targets need version 6, and so ROCm 6.3.
        let versions: &[u32] = if target.is_generic() {
            &[6]
        } else {
            &[5, 6, 4]
        };
        let version = versions
            .iter()
            .find(|version| has(format!("oclc_abi_version_{version}00.bc")))?;
        has(format!("oclc_isa_version_{isa}.bc")).then(|| Self {
            folder: folder.to_owned(),
            code_object_version: *version,
        })
    }
}

/// Where AMD and its Windows SDK, conda-forge, and Debian put the bitcode.
fn layouts(root: &Utf8Path) -> [Utf8PathBuf; 4] {
    let multiarch = format!("lib/{}-linux-gnu", std::env::consts::ARCH);
    ["", "lib", "Library/lib", &multiarch].map(|lib| root.join(lib).join("amdgcn/bitcode"))
}
