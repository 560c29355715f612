//! Chooses an SDK, a clang and its tools for each target.

use camino::Utf8PathBuf;
use hipspv_format::target::{AmdTarget, Target};

use super::chipstar::ChipStar;
use super::clang::{Clang, program_in};
use super::compiler::{Compiler, Toolchain};
use super::locate::{Places, clangs_in};
use super::pipeline::{AmdCodeObject, AmdSpirv, BuiltinSpirv, ChipStarSpirv, Emitter, Pipeline};
use super::rocm::{DeviceLibraries, Rocm};
use super::support::Support;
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
                if let Pipeline::AmdCodeObject(AmdCodeObject { libraries, .. }) =
                    &mut compiler.pipeline
                {
                    libraries.folder = support.for_any_wchar(&libraries.folder)?;
                }
            }
        }
        // Only ROCm reads a compressed bundle.
        let first = &compilers[0];
        let compresses = settings.compress && compilers.iter().all(|it| it.target.is_amd());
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
        match target {
            Target::Spirv => match self.chipstar()? {
                Some(install) => self.with_chipstar(install),
                None => self.with_first_fit(target, |clang| {
                    let emitter = self.emitter(clang, false)?;
                    Ok(Pipeline::BuiltinSpirv(BuiltinSpirv { emitter }))
                }),
            },
            Target::Amd(amd) => {
                let rocm = self.rocm()?;
                self.with_first_fit(target, |clang| {
                    self.amd_code_object(amd, clang, rocm.as_ref())
                })
            }
            Target::AmdSpirv => {
                let rocm = self.rocm()?;
                self.with_first_fit(target, |clang| {
                    let (rocm, emitter) = (rocm.clone(), self.emitter(clang, false)?);
                    Ok(Pipeline::AmdSpirv(AmdSpirv { rocm, emitter }))
                })
            }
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
        target: &Target,
        pipeline: impl Fn(&Clang) -> Result<Pipeline, Error>,
    ) -> Result<Compiler, Error> {
        let equip = |clang| self.equip(target, pipeline(&clang)?, clang);
        let (mut unfit, mut broken) = (None, None);
        for clang in self.clangs() {
            match clang.map(equip) {
                Ok(Ok(compiler)) => return Ok(compiler),
                Ok(Err(error)) => unfit = unfit.or(Some(error)),
                Err(error) => broken = broken.or(Some(error)),
            }
        }
        Err(unfit.unwrap_or_else(|| broken.unwrap_or(ToolchainError::NoClang).into()))
    }

    fn with_chipstar(&self, install: ChipStar) -> Result<Compiler, Error> {
        let own = clangs_in(&install.clang_dir).into_iter().next();
        let path = own.or(self.places.named_clang()?);
        let path = path
            .ok_or_else(|| ToolchainError::IncompleteChipStar(install.clang_dir.join("clang")))?;
        let clang = Clang::probe(&path, self.store)?;
        let chipstar = ChipStarSpirv {
            device_library: install.device_library()?,
            pass_plugin: install.pass_plugin()?,
            opt: clang.require(Tool::Opt)?,
            emitter: self.emitter(&clang, install.wants_translator)?,
            install,
        };
        self.equip(&Target::Spirv, Pipeline::ChipStarSpirv(chipstar), clang)
    }

    fn equip(&self, target: &Target, pipeline: Pipeline, clang: Clang) -> Result<Compiler, Error> {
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
            pipeline,
        })
    }

    fn emitter(
        &self,
        clang: &Clang,
        sdk_wants_translator: bool,
    ) -> Result<Emitter, ToolchainError> {
        let is_asked = self.translator || sdk_wants_translator;
        if clang.has_spirv_backend && !is_asked {
            return Ok(Emitter::Llvm);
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
            .map(Emitter::Translator)
            .ok_or_else(|| clang.lacks(part))
    }

    fn amd_code_object(
        &self,
        target: &AmdTarget,
        clang: &Clang,
        rocm: Option<&Rocm>,
    ) -> Result<Pipeline, Error> {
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
        Ok(Pipeline::AmdCodeObject(AmdCodeObject {
            target: target.clone(),
            rocm: rocm.cloned(),
            lld: clang
                .require(Tool::Lld)
                .or_else(|error| other_lld().ok_or(error))?,
            libraries: DeviceLibraries::find(target, clang, rocm, &self.places)?,
        }))
    }
}

fn is_same_processor(a: &Target, b: &Target) -> bool {
    matches!((a, b), (Target::Amd(a), Target::Amd(b)) if a.processor == b.processor)
}
