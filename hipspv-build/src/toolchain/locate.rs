//! The places where compilers and SDKs are looked for, in order.

use camino::{Utf8Path, Utf8PathBuf};
use hipspv_format::home;

use super::clang::{program_in, real_path};
use super::rocm::Rocm;
use crate::env::{self, Env};
use crate::error::ToolchainError;
use crate::files;
use crate::library::Link;
use crate::settings::Runtime;

/// Where AMD, TheRock and Fedora keep ROCm's own LLVM.
pub(super) const LLVM_IN_SDK: [&str; 3] = ["llvm", "lib/llvm", "lib64/rocm/llvm"];

/// Homebrew's default prefixes, on Apple's processors and on Intel's.
const HOMEBREW_ON_MACOS: [&str; 2] = ["/opt/homebrew", "/usr/local"];

/// What the environment says about where things are.
#[derive(Debug)]
pub(super) struct Places {
    pub(super) hip_clang_path: Option<Utf8PathBuf>,
    pub(super) device_lib_path: Option<Utf8PathBuf>,
    pub(super) libclang_path: Option<Utf8PathBuf>,
    /// `ROCM_PATH` and `HIP_PATH`.
    pub(super) named_roots: Vec<Utf8PathBuf>,
    /// The installs whose `hipconfig` is on `PATH`, then the usual homes of ROCm.
    pub(super) other_roots: Vec<Utf8PathBuf>,
    /// The prefix that `cargo hipspv setup` filled.
    pub(super) setup: Option<Utf8PathBuf>,
    path: Vec<Utf8PathBuf>,
    /// Homebrew's prefixes. It keeps its LLVM off `PATH`.
    homebrew: Vec<Utf8PathBuf>,
}

impl Places {
    /// The library of `runtime` in one of the installs, or else the one that the linker finds.
    pub(super) fn runtime(&self, runtime: Runtime) -> Link {
        let name = match runtime {
            Runtime::Rocm => "amdhip64".to_owned(),
            Runtime::ChipStar => "CHIP".to_owned(),
        };
        let files = [
            format!("lib{name}.so"),
            format!("lib{name}.dylib"),
            format!("{name}.lib"),
        ];
        let has_it = |folder: &Utf8PathBuf| files.iter().any(|file| folder.join(file).exists());
        let library_folders = |root: &Utf8PathBuf| ["lib", "lib64"].map(|lib| root.join(lib));
        match self.roots().flat_map(library_folders).find(has_it) {
            Some(folder) => Link::Shared { name, folder },
            None => Link::System(name),
        }
    }

    pub(super) fn from_env(env: &Env) -> Self {
        env.watch(home::HOME_VARIABLE);
        let path = env::search_path();
        let hipconfigs = path
            .iter()
            .filter_map(|folder| program_in(folder, "hipconfig"));
        let installs = hipconfigs.filter_map(|tool| {
            let real = real_path(&tool).ok()?;
            Some(real.parent()?.parent()?.to_owned())
        });
        // Like `PATH`, this differs between shells and editors, and so is not watched.
        let homebrew = env::unwatched("HOMEBREW_PREFIX");
        let usual = HOMEBREW_ON_MACOS
            .iter()
            .filter(|_| cfg!(target_os = "macos"));
        Self {
            hip_clang_path: env.path("HIP_CLANG_PATH"),
            device_lib_path: env.path("HIP_DEVICE_LIB_PATH"),
            libclang_path: env.path("LIBCLANG_PATH"),
            named_roots: ["ROCM_PATH", "HIP_PATH"]
                .iter()
                .filter_map(|name| env.path(name))
                .collect(),
            other_roots: installs
                .chain(["/opt/rocm".into(), "/usr".into()])
                .collect(),
            setup: home::installed_toolchain().and_then(|prefix| prefix.try_into().ok()),
            homebrew: (homebrew.map(Into::into).into_iter())
                .chain(usual.map(Into::into))
                .collect(),
            path,
        }
    }

    pub(super) fn roots(&self) -> impl Iterator<Item = &Utf8PathBuf> {
        self.named_roots.iter().chain(&self.other_roots)
    }

    /// The clang that `HIP_CLANG_PATH` names, which is then the only one to use.
    pub(super) fn named_clang(&self) -> Result<Option<Utf8PathBuf>, ToolchainError> {
        let find = |path: &Utf8PathBuf| {
            let program = path.is_file().then(|| path.clone());
            let found = program.or_else(|| clangs_in(path).into_iter().next());
            found.ok_or_else(|| ToolchainError::NoClangIn(path.clone()))
        };
        self.hip_clang_path.as_ref().map(find).transpose()
    }

    /// Every other clang, best first, starting with that of `sdk`. Folders are read only as far
    /// as is needed.
    pub(super) fn clangs(&self, sdk: Option<&Rocm>) -> impl Iterator<Item = Utf8PathBuf> + use<'_> {
        // The clang in `/usr/bin` is not ROCm's own.
        let own = sdk.map(|rocm| sdk_programs(&rocm.root, !rocm.is_system()));
        (own.into_iter().flatten())
            .chain(self.program_folders())
            .flat_map(|folder| clangs_in(&folder))
            .filter(|path| !is_launcher(path))
    }

    /// The folders that may hold LLVM's programs, best first.
    pub(super) fn program_folders(&self) -> impl Iterator<Item = Utf8PathBuf> {
        let of_sdk = |root: &Utf8PathBuf| sdk_programs(root, true);
        let of_setup = |prefix: &Utf8PathBuf| [prefix.join("bin"), prefix.join("Library/bin")];
        let of_homebrew = |prefix: &Utf8PathBuf| {
            let older = newest_first(&prefix.join("opt"), "llvm@");
            let formulae = [prefix.join("opt/llvm")].into_iter().chain(older);
            formulae.map(|formula| formula.join("bin"))
        };
        (self.named_roots.iter().flat_map(of_sdk))
            .chain(self.setup.iter().flat_map(of_setup))
            .chain(self.path.iter().cloned())
            .chain(self.homebrew.iter().flat_map(of_homebrew))
            .chain(self.other_roots.iter().flat_map(of_sdk))
    }
}

/// The folders of an SDK's own LLVM. The SDK for Windows has that in its `bin`.
fn sdk_programs(root: &Utf8Path, with_bin: bool) -> Vec<Utf8PathBuf> {
    let llvms = LLVM_IN_SDK.into_iter().chain(with_bin.then_some(""));
    llvms.map(|llvm| root.join(llvm).join("bin")).collect()
}

/// Whether `path` leads to a compiler cache that poses as clang. It would hide which clang runs,
/// and on a hit it would not list the headers that were read.
fn is_launcher(path: &Utf8Path) -> bool {
    let real = path.canonicalize_utf8().unwrap_or_default();
    matches!(
        real.file_stem(),
        Some("ccache" | "sccache" | "distcc" | "icecc")
    )
}

/// `clang` in `folder`, then each `clang-N`, newest first.
pub(super) fn clangs_in(folder: &Utf8Path) -> Vec<Utf8PathBuf> {
    let plain = program_in(folder, "clang");
    plain
        .into_iter()
        .chain(newest_first(folder, "clang-"))
        .collect()
}

/// What is in `folder` under a name made of `start` and a version, newest first.
pub(super) fn newest_first(folder: &Utf8Path, start: &str) -> Vec<Utf8PathBuf> {
    let version = |path: &Utf8PathBuf| path.file_stem()?.strip_prefix(start)?.parse::<u32>().ok();
    let mut versioned = files::list(folder);
    versioned.retain(|path| version(path).is_some());
    versioned.sort_by_key(|path| std::cmp::Reverse(version(path)));
    versioned
}
