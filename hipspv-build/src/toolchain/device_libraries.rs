//! ROCm's device libraries: where they are, and whether they suit a processor and a clang.

use std::collections::HashSet;

use camino::{Utf8Path, Utf8PathBuf};
use hipspv_format::target::AmdTarget;

use super::bitcode;
use super::clang::Clang;
use super::locate::{LLVM_IN_SDK, Places, newest_first};
use super::rocm::Rocm;
use crate::error::{ToolchainError, Unfit};
use crate::files;

/// The libraries that ROCm has dropped or emptied, each with the last clang that insists on it.
const OBSOLETE: [(&str, u32); 5] = [
    ("hip.bc", 21),
    ("oclc_daz_opt_off.bc", 21),
    ("oclc_daz_opt_on.bc", 21),
    ("oclc_correctly_rounded_sqrt_off.bc", 22),
    ("oclc_correctly_rounded_sqrt_on.bc", 22),
];

/// The switches that older libraries read and a newer clang no longer defines, each with the
/// library that gives it its exact setting.
const SWITCHES: [(&str, &str); 2] = [
    ("__oclc_daz_opt", "oclc_daz_opt_off.bc"),
    (
        "__oclc_correctly_rounded_sqrt32",
        "oclc_correctly_rounded_sqrt_on.bc",
    ),
];

/// The folder of bitcode that AMD code is linked with, and the code object version to make.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct DeviceLibraries {
    /// The folder that holds `ocml.bc`.
    pub folder: Utf8PathBuf,
    /// The version that the widest range of runtimes loads, of those that the libraries allow.
    pub code_object_version: u32,
    /// The files in the folder that must be linked in although clang does not ask for them.
    pub unasked: Vec<&'static str>,
}

impl DeviceLibraries {
    /// The first libraries that serve `target` and that `clang` can read. Those of the SDK whose
    /// headers are used, if any, come before those that go with the compiler.
    pub(super) fn find(
        target: &AmdTarget,
        clang: &Clang,
        sdk: Option<&Rocm>,
        places: &Places,
    ) -> Result<Self, ToolchainError> {
        let mut unfit = Vec::new();
        for folder in candidates(clang, sdk, places) {
            match Self::check(&folder, target, clang) {
                Ok(libraries) => return Ok(libraries),
                Err(reason) => unfit.push((folder, reason)),
            }
        }
        Err(ToolchainError::NoDeviceLibraries {
            processor: target.processor.clone(),
            unfit,
        })
    }

    fn check(folder: &Utf8Path, target: &AmdTarget, clang: &Clang) -> Result<Self, Unfit> {
        let has = |name: String| folder.join(name).is_file();
        // Version 5 loads from ROCm 5.2 on. Generic targets need version 6.
        let versions: &[u32] = if target.is_generic() {
            &[6]
        } else {
            &[5, 6, 4]
        };
        let version = versions
            .iter()
            .find(|version| has(format!("oclc_abi_version_{version}00.bc")))
            .filter(|_| has(processor_library(target)))
            .ok_or(Unfit::TooOld)?;
        let llvm = bitcode::llvm_version(&folder.join("ocml.bc")).ok_or(Unfit::NotBitcode)?;
        if llvm > clang.version {
            let clang = clang.version;
            return Err(Unfit::TooNew { llvm, clang });
        }
        Ok(Self {
            folder: folder.to_owned(),
            code_object_version: *version,
            unasked: unasked(folder, clang),
        })
    }

    /// The files that `clang` looks for in vain, each with one that can stand in for it. That is
    /// the processor's library, which is linked in anyway and so adds nothing.
    pub(super) fn stand_ins(&self, target: &AmdTarget, clang: &Clang) -> Vec<(&str, Utf8PathBuf)> {
        let wanted = OBSOLETE.iter().filter(|(_, last)| clang.version <= *last);
        let missing = wanted.filter(|(name, _)| !self.folder.join(name).is_file());
        let stand_in = self.folder.join(processor_library(target));
        missing.map(|(name, _)| (*name, stand_in.clone())).collect()
    }
}

fn unasked(folder: &Utf8Path, clang: &Clang) -> Vec<&'static str> {
    let maths = files::read(&folder.join("ocml.bc")).unwrap_or_default();
    let is_forgotten =
        |file| (OBSOLETE.iter()).any(|&(it, last)| it == file && clang.version > last);
    let is_read = |switch: &str| memchr::memmem::find(&maths, switch.as_bytes()).is_some();
    let needed = SWITCHES
        .into_iter()
        .filter(|&(switch, file)| is_forgotten(file) && is_read(switch));
    let names = needed.map(|(_, file)| file);
    names.filter(|file| folder.join(file).is_file()).collect()
}

fn processor_library(target: &AmdTarget) -> String {
    let number = target.processor.trim_start_matches("gfx");
    format!("oclc_isa_version_{number}.bc")
}

/// Every folder of libraries, best first. Installs are looked through only as far as is needed.
fn candidates<'a>(
    clang: &'a Clang,
    sdk: Option<&'a Rocm>,
    places: &'a Places,
) -> Box<dyn Iterator<Item = Utf8PathBuf> + 'a> {
    let has_libraries = |folder: &Utf8PathBuf| folder.join("ocml.bc").is_file();
    if let Some(named) = &places.device_lib_path {
        return Box::new([named.clone()].into_iter().filter(has_libraries));
    }
    let chosen = sdk.map(|rocm| &rocm.root).into_iter();
    let chosen = chosen.chain(&places.named_roots).map(Utf8PathBuf::as_path);
    let others = places.setup.iter().chain(&places.other_roots);
    let roots = chosen
        .chain([&clang.resource_dir, clang.lib_dir()])
        .chain(others.map(Utf8PathBuf::as_path));
    let mut seen = HashSet::new();
    let folders = roots.flat_map(layouts).filter(has_libraries);
    Box::new(folders.filter(move |folder| seen.insert(folder.canonicalize().ok())))
}

/// Where an install at `root` may keep the libraries.
fn layouts(root: &Utf8Path) -> impl Iterator<Item = Utf8PathBuf> + use<> {
    let multiarch = format!("lib/{}-linux-gnu", std::env::consts::ARCH);
    // These are AMD's, conda-forge's two, an older Fedora's, Debian 12's and TheRock's.
    let plain = ["", "lib", "Library/lib", "lib64", &multiarch, "lib/llvm"];

    // Debian 13, Fedora and AMD itself use the resource folder of the clang that built them.
    let debians = newest_first(&root.join("lib"), "llvm-");
    let llvms = LLVM_IN_SDK.iter().map(|llvm| root.join(llvm));
    let llvms = llvms.chain(debians).chain([root.to_owned()]);
    let resource_dirs = llvms.flat_map(|llvm| newest_first(&llvm.join("lib/clang"), ""));
    let in_resource_dirs = resource_dirs.flat_map(|folder| [folder.join("lib"), folder]);

    let parents: Vec<_> = (plain.map(|parent| root.join(parent)).into_iter())
        .chain(in_resource_dirs)
        .collect();
    parents.into_iter().map(|it| it.join("amdgcn/bitcode"))
}
