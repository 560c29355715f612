//! Chooses an SDK, a clang and its tools for each target.

use camino::Utf8PathBuf;
use hipspv_format::target::{AmdTarget, Target};

use super::chipstar::ChipStar;
use super::clang::Clang;
use super::compiler::{Compiler, Toolchain};
use super::device_libraries::DeviceLibraries;
use super::locate::{Places, clangs_in};
use super::pipeline::{AmdCodeObject, AmdSpirv, BuiltinSpirv, ChipStarSpirv, Emitter, Pipeline};
use super::rocm::Rocm;
use super::support::Support;
use super::tools::Tools;
use crate::Error;
use crate::cache::Store;
use crate::env::Env;
use crate::error::{Part, Tool, ToolchainError};
use crate::host::Cxx;
use crate::settings::{EmitterChoice, SdkChoice, Settings, TargetError};

/// The first clang that makes `amdgcnspirv` with LLVM's backend unless it is told otherwise.
const FIRST_WITH_AMD_SPIRV_BACKEND: u32 = 23;

/// Looks for what is installed.
pub(crate) struct Finder<'a> {
    env: &'a Env,
    places: Places,
    store: &'a Store,
    pub(crate) sdk: SdkChoice,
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
            rdc: false,
            may_guess_rocm: true,
        }
    }

    /// The toolchain for `settings`. A GPU of the build machine that it cannot compile for is
    /// left out with a warning, unless there is no other target. So is a part of `portable`,
    /// unless it can compile for no AMD GPU at all.
    pub(crate) fn toolchain(
        &self,
        settings: &Settings,
        support: Support,
        warnings: &mut Vec<String>,
    ) -> Result<Toolchain, Error> {
        let compiler = |target| self.compiler(target, settings.emitter(target));
        let (mut compilers, mut left_out) = (Vec::new(), Vec::new());
        for target in &settings.targets {
            match compiler(target) {
                Ok(compiler) => compilers.push(compiler),
                Err(error) if settings.from_portable.contains(target) => {
                    left_out.push((target, error));
                }
                Err(error) => return Err(error),
            }
        }
        if !left_out.is_empty() && !compilers.iter().any(|it| it.target.is_amd()) {
            return Err(left_out.swap_remove(0).1);
        }
        for (target, error) in left_out {
            warnings.push(format!("`portable` leaves out {target}: {error}"));
        }
        for gpu in &settings.native {
            if compilers
                .iter()
                .any(|compiler| is_same_processor(&compiler.target, gpu))
            {
                continue;
            }
            match compiler(gpu) {
                Ok(compiler) => compilers.push(compiler),
                Err(error) if settings.targets.is_empty() => return Err(error),
                Err(error) => {
                    warnings.push(format!("not building for this machine's {gpu}: {error}"))
                }
            }
        }
        compilers.sort_by(|a, b| a.target.cmp(&b.target));
        let involves_windows = settings.context.host.is_windows() || cfg!(windows);
        for compiler in &mut compilers {
            if let Pipeline::AmdCodeObject(amd) = &mut compiler.pipeline {
                let stand_ins = amd.libraries.stand_ins(&amd.target, &compiler.clang);
                if involves_windows || !stand_ins.is_empty() {
                    amd.libraries.folder = support.adapted(&amd.libraries.folder, &stand_ins)?;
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

    /// What compiles `target`. If that is SPIR-V, the user may have `asked` for an emitter.
    pub(crate) fn compiler(
        &self,
        target: &Target,
        asked: Option<EmitterChoice>,
    ) -> Result<Compiler, Error> {
        match target {
            Target::Spirv => match self.chipstar()? {
                Some(install) => self.with_chipstar(install, asked),
                None => self.for_builtin_spirv(asked),
            },
            Target::Amd(amd) => {
                let rocm = self.rocm()?;
                self.with_first_fit(target, rocm.as_ref(), |clang| {
                    self.amd_code_object(amd, clang, rocm.as_ref())
                })
            }
            Target::AmdSpirv => {
                let rocm = self.rocm()?;
                self.with_first_fit(target, rocm.as_ref(), |clang| {
                    let (rocm, emitter) = (rocm.clone(), self.amd_emitter(clang, asked)?);
                    Ok(Pipeline::AmdSpirv(AmdSpirv { rocm, emitter }))
                })
            }
        }
    }

    /// Every clang that could be chosen, best first. That of `sdk` is the best.
    pub(crate) fn clangs(
        &self,
        sdk: Option<&Rocm>,
    ) -> Box<dyn Iterator<Item = Result<Clang, ToolchainError>> + '_> {
        let probe = |path: Utf8PathBuf| Clang::probe(&path, self.store);
        let mut seen = std::collections::HashSet::new();
        let is_new = move |path: &Utf8PathBuf| seen.insert(path.canonicalize().ok());
        match self.places.named_clang().transpose() {
            Some(named) => Box::new([named.and_then(probe)].into_iter()),
            None => Box::new(self.places.clangs(sdk).filter(is_new).map(probe)),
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
        sdk: Option<&Rocm>,
        pipeline: impl Fn(&Clang) -> Result<Pipeline, Error>,
    ) -> Result<Compiler, Error> {
        let equip = |clang| self.equip(target, pipeline(&clang)?, clang);
        let (mut unfit, mut broken) = (None, None);
        for clang in self.clangs(sdk) {
            match clang.map(equip) {
                Ok(Ok(compiler)) => return Ok(compiler),
                Ok(Err(error)) => unfit = unfit.or(Some(error)),
                Err(error) => broken = broken.or(Some(error)),
            }
        }
        Err(unfit.unwrap_or_else(|| broken.unwrap_or(ToolchainError::NoClang).into()))
    }

    /// AMD's translator is made for `amdgcnspirv`, so here it is the last resort.
    fn for_builtin_spirv(&self, asked: Option<EmitterChoice>) -> Result<Compiler, Error> {
        let with = |translator: fn(&Tools) -> Option<Utf8PathBuf>| {
            self.with_first_fit(&Target::Spirv, None, |clang| {
                let emitter = emitter(clang, asked, || translator(&self.tools(clang)))?;
                Ok(Pipeline::BuiltinSpirv(BuiltinSpirv { emitter }))
            })
        };
        with(|tools| tools.translator())
            .or_else(|error| with(|tools| tools.amd_translator()).map_err(|_| error))
    }

    fn with_chipstar(
        &self,
        install: ChipStar,
        asked: Option<EmitterChoice>,
    ) -> Result<Compiler, Error> {
        let own = clangs_in(&install.clang_dir).into_iter().next();
        let path = own.or(self.places.named_clang()?);
        let path = path
            .ok_or_else(|| ToolchainError::IncompleteChipStar(install.clang_dir.join("clang")))?;
        let clang = Clang::probe(&path, self.store)?;
        let choice = asked.unwrap_or(install.emitter);
        let chipstar = ChipStarSpirv {
            device_library: install.device_library()?,
            pass_plugin: install.pass_plugin()?,
            opt: clang.require(Tool::Opt)?,
            emitter: emitter(&clang, Some(choice), || self.tools(&clang).translator())?,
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

    fn tools<'t>(&'t self, clang: &'t Clang) -> Tools<'t> {
        Tools {
            clang,
            places: &self.places,
            store: self.store,
        }
    }

    /// The emitter for `amdgcnspirv`. ROCm reads back what its own clang makes by default.
    fn amd_emitter(
        &self,
        clang: &Clang,
        asked: Option<EmitterChoice>,
    ) -> Result<Emitter, ToolchainError> {
        let tools = self.tools(clang);
        let own = tools.amd_translator();
        let is_default = own.is_some() && clang.version < FIRST_WITH_AMD_SPIRV_BACKEND;
        let choice = asked.or(is_default.then_some(EmitterChoice::Translator));
        emitter(clang, choice, || own.or_else(|| tools.translator()))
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
        let lld = self.tools(clang).lld(self.rdc);
        Ok(Pipeline::AmdCodeObject(AmdCodeObject {
            target: target.clone(),
            rocm: rocm.cloned(),
            lld: lld.ok_or_else(|| clang.lacks(Part::Tool(Tool::Lld)))?,
            libraries: DeviceLibraries::find(target, clang, rocm, &self.places)?,
        }))
    }
}

/// The emitter that `choice` names. Without one, that is the backend if `clang` has it.
fn emitter(
    clang: &Clang,
    choice: Option<EmitterChoice>,
    translator: impl FnOnce() -> Option<Utf8PathBuf>,
) -> Result<Emitter, ToolchainError> {
    let translator_or = |part| {
        let found = translator().map(Emitter::Translator);
        found.ok_or_else(|| clang.lacks(part))
    };
    match (choice, clang.has_spirv_backend) {
        (Some(EmitterChoice::Translator), _) => translator_or(Part::Translator),
        (_, true) => Ok(Emitter::Llvm),
        (Some(EmitterChoice::Backend), false) => Err(clang.lacks(Part::SpirvBackend)),
        (None, false) => translator_or(Part::SpirvEmitter),
    }
}

fn is_same_processor(a: &Target, b: &Target) -> bool {
    matches!((a, b), (Target::Amd(a), Target::Amd(b)) if a.processor == b.processor)
}
