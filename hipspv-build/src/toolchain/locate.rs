//! The places where compilers and SDKs are looked for, in order.

use camino::{Utf8Path, Utf8PathBuf};
use hipspv_format::home;

use super::clang::program_in;
use crate::env::{self, Env};
use crate::error::ToolchainError;
use crate::files;
use crate::library::Link;
use crate::settings::Runtime;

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
    pub(super) path: Vec<Utf8PathBuf>,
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
        let roots = self.named_roots.iter().chain(&self.other_roots);
        match roots.map(|root| root.join("lib")).find(has_it) {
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
            Some(
                tool.canonicalize_utf8()
                    .ok()?
                    .parent()?
                    .parent()?
                    .to_owned(),
            )
        });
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

    /// Every other clang, best first. Folders are read only as far as is needed.
    pub(super) fn clangs(&self) -> impl Iterator<Item = Utf8PathBuf> {
        let of_sdk =
            |root: &Utf8PathBuf| ["llvm/bin", "lib/llvm/bin", "bin"].map(|bin| root.join(bin));
        let of_setup = self
            .setup
            .iter()
            .flat_map(|prefix| [prefix.join("bin"), prefix.join("Library/bin")]);
        (self.named_roots.iter().flat_map(of_sdk))
            .chain(of_setup)
            .chain(self.path.iter().cloned())
            .chain(self.other_roots.iter().flat_map(of_sdk))
            .flat_map(|folder| clangs_in(&folder))
            .filter(|path| !is_launcher(path))
    }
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
    let version = |path: &Utf8PathBuf| {
        path.file_stem()?
            .strip_prefix("clang-")?
            .parse::<u32>()
            .ok()
    };
    let mut versioned = files::list(folder);
    versioned.retain(|path| version(path).is_some());
    versioned.sort_by_key(|path| std::cmp::Reverse(version(path)));
    program_in(folder, "clang")
        .into_iter()
        .chain(versioned)
        .collect()
}
