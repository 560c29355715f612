//! A chipStar install.

use std::env::consts::DLL_SUFFIX;

use camino::{Utf8Path, Utf8PathBuf};

use crate::error::ToolchainError;
use crate::files;
use crate::settings::EmitterChoice;

/// What a chipStar install records about itself in `share/.hipInfo`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ChipStar {
    /// The install's folder.
    pub root: Utf8PathBuf,
    /// The folder of the clang that it was built with. Its passes load in no other version.
    pub clang_dir: Utf8PathBuf,
    /// `spirv64`, or `spirv64v1.x-unknown-chipstar`.
    pub triple: String,
    /// Its compile flags, less those that choose a target or a driver.
    pub(crate) flags: Vec<String>,
    /// What its `hipcc` emits with: the translator, unless it was built for LLVM's backend.
    pub(crate) emitter: EmitterChoice,
}

/// The starts of the recorded flags that the plan has its own answer to.
const REPLACED: &[&str] = &[
    "--hip-path=",
    "--no-offload-new-driver",
    "--offload",
    "--target=",
    "-fintegrated-objemitter",
    "-fno-integrated-objemitter",
];

impl ChipStar {
    /// The install at `root`, if that is chipStar's and not ROCm's.
    pub(super) fn at(root: &Utf8Path) -> Option<Self> {
        Self::parse(root, &files::read_text(&root.join("share/.hipInfo")).ok()?)
    }

    pub(crate) fn parse(root: &Utf8Path, info: &str) -> Option<Self> {
        let value = |key: &str| {
            info.lines()
                .find_map(|line| line.strip_prefix(key)?.strip_prefix('='))
        };
        value("HIP_RUNTIME").filter(|&runtime| runtime == "spirv")?;
        // The flags are not quoted, and the install may have been moved: its path is set aside
        // while they are split.
        let options = value("HIP_OFFLOAD_COMPILE_OPTIONS")?.replace(value("HIP_PATH")?, "\0");
        let mut flags: Vec<_> = options
            .split_whitespace()
            .map(|flag| flag.replace('\0', root.as_str()))
            .collect();
        let triple = flags
            .iter()
            .find_map(|flag| flag.strip_prefix("--offload="))?
            .to_owned();
        let emitter = EmitterChoice::last_in(&flags).unwrap_or(EmitterChoice::Translator);
        flags.retain(|flag| !REPLACED.iter().any(|start| flag.starts_with(start)));
        Some(Self {
            root: root.to_owned(),
            clang_dir: value("HIP_CLANG_PATH")?.into(),
            triple,
            flags,
            emitter,
        })
    }

    /// The SPIR-V version that its runtime expects.
    pub(crate) fn spirv_version(&self) -> &str {
        let architecture = self.triple.split('-').next().unwrap_or_default();
        architecture.strip_prefix("spirv64v").unwrap_or("1.2")
    }

    pub(super) fn device_library(&self) -> Result<Utf8PathBuf, ToolchainError> {
        self.first_of(&[format!("lib/hip-device-lib/hipspv-{}.bc", self.triple)])
    }

    pub(super) fn pass_plugin(&self) -> Result<Utf8PathBuf, ToolchainError> {
        self.first_of(&[
            "lib/libLLVMHipSpvPasses.so".to_owned(),
            "lib/llvm/libLLVMHipSpvPasses.so".to_owned(),
            format!("lib/llvm/libLLVMHipSpvPasses{DLL_SUFFIX}"),
        ])
    }

    fn first_of(&self, names: &[String]) -> Result<Utf8PathBuf, ToolchainError> {
        let found = names
            .iter()
            .map(|name| self.root.join(name))
            .find(|path| path.is_file());
        found.ok_or_else(|| ToolchainError::IncompleteChipStar(self.root.join(&names[0])))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_moved_install_with_spaces_in_its_path_is_read() {
        let info = "HIP_PATH=/old place\r\nHIP_RUNTIME=spirv\r\nHIP_CLANG_PATH=/llvm/bin\r\n\
                    HIP_OFFLOAD_COMPILE_OPTIONS=-DA= --offload=spirv64v1.3-unknown-chipstar \
                    --hip-path=/old place -include /old place/fixups.h\r\n";
        let install = ChipStar::parse("/new place".into(), info).unwrap();
        assert_eq!(install.flags, ["-DA=", "-include", "/new place/fixups.h"]);
        assert_eq!(install.spirv_version(), "1.3");
    }

    #[test]
    fn only_an_install_that_records_the_backend_uses_it() {
        for (recorded, emitter) in [
            ("", EmitterChoice::Translator),
            ("-fno-integrated-objemitter", EmitterChoice::Translator),
            ("-fintegrated-objemitter", EmitterChoice::Backend),
        ] {
            let info = format!(
                "HIP_PATH=/chip\nHIP_RUNTIME=spirv\nHIP_CLANG_PATH=/llvm/bin\n\
                 HIP_OFFLOAD_COMPILE_OPTIONS=--offload=spirv64 {recorded}"
            );
            let install = ChipStar::parse("/chip".into(), &info).unwrap();
            assert_eq!((install.emitter, install.flags), (emitter, Vec::new()));
        }
    }

    #[test]
    fn rocm_is_not_chipstar() {
        assert_eq!(ChipStar::parse("/".into(), "HIP_RUNTIME=rocclr\n"), None);
    }
}
