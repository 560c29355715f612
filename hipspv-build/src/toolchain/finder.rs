//! Chooses an SDK, a clang and its tools for each target.

use camino::Utf8PathBuf;
use hipspv_format::target::{AmdTarget, Target};

use super::clang::program_in;
use super::locate::{Places, clangs_in};
use super::{Backend, ChipStar, Clang, Compiler, DeviceLibraries, Rocm, Sdk, Support, Toolchain};
use crate::Error;
use crate::cache::Store;
use crate::env::Env;
use crate::error::{Part, Tool, ToolchainError};
use crate::host::Cxx;
use crate::settings::{SdkChoice, Settings, TargetError};

/// Looks for what is installed.
pub(crate) struct Finder<'a> {
    env: &'a Env,
    places: Places,
    store: &'a Store,
    pub(crate) sdk: SdkChoice,
    /// Whether SPIR-V must come from `llvm-spirv`.
    pub(crate) translator: bool,
    /// Whether the linker must read clang's bitcode.
    pub(crate) rdc: bool,
    /// Whether a ROCm that the user did not name may be used.
    pub(crate) may_guess_rocm: bool,
}

impl<'a> Finder<'a> {
    pub(crate) fn new(env: &'a Env, store: &'a Store, sdk: SdkChoice) -> Self {
        Self {
            env,
            places: Places::from_env(env),
            store,
            sdk,
            translator: false,
            rdc: false,
            may_guess_rocm: true,
        }
    }

    /// The toolchain for `settings`. A GPU of the build machine that it cannot compile for is
    /// left out with a warning, unless there is no other target.
    pub(crate) fn toolchain(
        &self,
        settings: &Settings,
        support: Support,
        warnings: &mut Vec<String>,
    ) -> Result<Toolchain, Error> {
        let named = settings.targets.iter().map(|target| self.compiler(target));
        let mut compilers = named.collect::<Result<Vec<_>, _>>()?;
        for gpu in &settings.native {
            if compilers
                .iter()
                .any(|compiler| is_same_processor(&compiler.target, gpu))
            {
                continue;
            }
            match self.compiler(gpu) {
                Ok(compiler) => compilers.push(compiler),
                Err(error) if settings.targets.is_empty() => return Err(error),
                Err(error) => {
                    warnings.push(format!("not building for this machine's {gpu}: {error}"))
                }
            }
        }
        compilers.sort_by(|a, b| a.target.cmp(&b.target));
        if settings.context.host.is_windows() || cfg!(windows) {
            for compiler in &mut compilers {
                if let Backend::Amdgpu { libraries, .. } = &mut compiler.backend {
                    libraries.folder = support.for_any_wchar(&libraries.folder)?;
                }
            }
        }
        // chipStar misreads a compressed bundle.
        let first = &compilers[0];
        let compresses = settings.compress && first.target != Target::Spirv;
        let bundler = compresses
            .then(|| first.clang.require(Tool::Bundler))
            .transpose()?;
        Ok(Toolchain {
            cxx: Cxx::find(
                &settings.context.host,
                &first.clang.path,
                self.env,
                self.store,
            ),
            runtime: settings
                .link_runtime
                .map(|runtime| self.places.runtime(runtime)),
            compilers,
            bundler,
            support,
        })
    }

    pub(crate) fn compiler(&self, target: &Target) -> Result<Compiler, Error> {
        if *target != Target::Spirv {
            let sdk = self.rocm()?.map_or(Sdk::Builtin, Sdk::Rocm);
            return self.with_first_fit(|clang| self.equip(target, clang, sdk.clone()));
        }
        match self.chipstar()? {
            Some(install) => self.equip_chipstar(install),
            None => self.with_first_fit(|clang| self.equip(target, clang, Sdk::Builtin)),
        }
    }

    /// Every clang that could be chosen, best first.
    pub(crate) fn clangs(&self) -> Box<dyn Iterator<Item = Result<Clang, ToolchainError>> + '_> {
        let probe = |path: Utf8PathBuf| Clang::probe(&path, self.store);
        let mut seen = std::collections::HashSet::new();
        let is_new = move |path: &Utf8PathBuf| seen.insert(path.canonicalize().ok());
        match self.places.named_clang().transpose() {
            Some(named) => Box::new([named.and_then(probe)].into_iter()),
            None => Box::new(self.places.clangs().filter(is_new).map(probe)),
        }
    }

    pub(crate) fn chipstar(&self) -> Result<Option<ChipStar>, ToolchainError> {
        match (
            self.sdk,
            self.places.roots().find_map(|root| ChipStar::at(root)),
        ) {
            (SdkChoice::Builtin, _) => Ok(None),
            (SdkChoice::ChipStar, None) => Err(ToolchainError::NoChipStar),
            (_, install) => Ok(install),
        }
    }

    pub(crate) fn rocm(&self) -> Result<Option<Rocm>, ToolchainError> {
        let is_required = self.sdk == SdkChoice::Rocm;
        let named = self
            .places
            .named_roots
            .iter()
            .find_map(|root| Rocm::at(root, true));
        let others = self
            .places
            .other_roots
            .iter()
            .filter(|_| is_required || self.may_guess_rocm);
        match (
            self.sdk,
            named.or_else(|| {
                others
                    .into_iter()
                    .find_map(|root| Rocm::at(root, is_required))
            }),
        ) {
            (SdkChoice::Builtin, _) => Ok(None),
            (SdkChoice::Rocm, None) => Err(ToolchainError::NoRocm),
            (_, install) => Ok(install),
        }
    }

    /// Tries each clang in turn. If none is fit, the error is about the best that works at all.
    fn with_first_fit(
        &self,
        equip: impl Fn(Clang) -> Result<Compiler, Error>,
    ) -> Result<Compiler, Error> {
        let (mut unfit, mut broken) = (None, None);
        for clang in self.clangs() {
            match clang.map(&equip) {
                Ok(Ok(compiler)) => return Ok(compiler),
                Ok(Err(error)) => unfit = unfit.or(Some(error)),
                Err(error) => broken = broken.or(Some(error)),
            }
        }
        Err(unfit.unwrap_or_else(|| broken.unwrap_or(ToolchainError::NoClang).into()))
    }

    fn equip_chipstar(&self, install: ChipStar) -> Result<Compiler, Error> {
        let own = clangs_in(&install.clang_dir).into_iter().next();
        let path = own.or(self.places.named_clang()?);
        let path = path
            .ok_or_else(|| ToolchainError::IncompleteChipStar(install.clang_dir.join("clang")))?;
        let clang = Clang::probe(&path, self.store)?;
        let sdk = Sdk::ChipStar {
            device_library: install.device_library()?,
            pass_plugin: install.pass_plugin()?,
            opt: clang.require(Tool::Opt)?,
            install,
        };
        self.equip(&Target::Spirv, clang, sdk)
    }

    fn equip(&self, target: &Target, clang: Clang, sdk: Sdk) -> Result<Compiler, Error> {
        let backend = match target {
            Target::Amd(amd) => self.amd_backend(amd, &clang, &sdk)?,
            Target::Spirv | Target::AmdSpirv => self.spirv_backend(&clang, &sdk)?,
        };
        let named = || {
            let path = self.places.libclang_path.clone()?;
            if path.is_file() {
                Some(path)
            } else {
                clang.libclang_in(&path)
            }
        };
        let libclang = clang
            .libclang()
            .or_else(named)
            .ok_or_else(|| clang.lacks(Part::Libclang))?;
        Ok(Compiler {
            target: target.clone(),
            clang,
            libclang,
            sdk,
            backend,
        })
    }

    fn spirv_backend(&self, clang: &Clang, sdk: &Sdk) -> Result<Backend, ToolchainError> {
        let is_asked = self.translator
            || matches!(sdk, Sdk::ChipStar { install, .. } if install.wants_translator);
        if clang.has_spirv_backend && !is_asked {
            return Ok(Backend::Spirv);
        }
        // The translator is a project of its own, so it is often not beside clang.
        let setup = self.places.setup.iter().map(|prefix| prefix.join("bin"));
        let folders: Vec<_> = [clang.bin_dir.clone()]
            .into_iter()
            .chain(self.places.path.clone())
            .chain(setup)
            .collect();
        let plain = Tool::LlvmSpirv.name();
        let names = [format!("{plain}-{}", clang.version), plain.to_owned()];
        let found = names
            .iter()
            .find_map(|name| folders.iter().find_map(|folder| program_in(folder, name)));
        let part = if is_asked {
            Part::Translator
        } else {
            Part::SpirvEmitter
        };
        found
            .map(Backend::Translator)
            .ok_or_else(|| clang.lacks(part))
    }

    fn amd_backend(&self, target: &AmdTarget, clang: &Clang, sdk: &Sdk) -> Result<Backend, Error> {
        let known = &clang.amd_processors;
        if known.is_empty() {
            return Err(clang.lacks(Part::AmdBackend).into());
        }
        if !known.contains(&target.processor) {
            return Err(
                TargetError::unknown_processor(&target.processor, clang.version, known).into(),
            );
        }
        // Any lld links machine code, but only the compiler's own is sure to read its bitcode.
        let other_lld = || {
            let mut others = self.places.clangs().filter(|_| !self.rdc);
            others.find_map(|path| Clang::probe(&path, self.store).ok()?.tool(Tool::Lld))
        };
        let rocm = if let Sdk::Rocm(rocm) = sdk {
            Some(rocm)
        } else {
            None
        };
        Ok(Backend::Amdgpu {
            lld: clang
                .require(Tool::Lld)
                .or_else(|error| other_lld().ok_or(error))?,
            libraries: DeviceLibraries::find(target, clang, rocm, &self.places)?,
        })
    }
}

fn is_same_processor(a: &Target, b: &Target) -> bool {
    matches!((a, b), (Target::Amd(a), Target::Amd(b)) if a.processor == b.processor)
}
