//! From what the user asked for, and the environment, to all that a build needs to know
//! before it looks for a compiler.

mod driver;
mod emitter;
mod error;
pub(crate) mod export;
pub(crate) mod flags;
pub(crate) mod manifest;
mod native;
mod options;
pub(crate) mod sources;
mod suggest;
mod targets;
mod xarch;

use std::collections::{BTreeMap, BTreeSet};

use camino::{Utf8Path, Utf8PathBuf};
use hipspv_format::target::Target;

use self::driver::{DriverFlags, Edited};
pub(crate) use self::emitter::EmitterChoice;
pub use self::error::SettingsError;
use self::export::Export;
use self::flags::{Scope, ScopedFlags};
pub(crate) use self::options::{Choice, Options, ScopedOptions};
pub use self::options::{Runtime, SdkChoice};
pub(crate) use self::sources::Source;
pub use self::targets::TargetError;
use crate::Error;
use crate::digest::Digest;
use crate::env::Env;
use crate::host_target::HostTarget;
use crate::view::View;

/// Where a build takes place, and for whom.
#[derive(Clone, Debug)]
pub struct Context {
    /// The library's name: its bindings are `<name>.rs`.
    pub name: String,
    /// What tells this library from another of the same name, such as a crate's name and version.
    pub owner: String,
    /// The absolute folder that the user's paths are relative to.
    pub root: Utf8PathBuf,
    /// The absolute folder that the results go to.
    pub out_dir: Utf8PathBuf,
    /// The Rust target of the program that the library becomes part of.
    pub host: HostTarget,
}

/// The checked settings of one library.
#[derive(Clone, Debug)]
pub(crate) struct Settings {
    pub(crate) context: Context,
    pub(crate) sources: Vec<Source>,
    /// The targets that were named, or `spirv64` if none was.
    pub(crate) targets: BTreeSet<Target>,
    /// The build machine's GPUs, if `native` or the default asks for them.
    pub(crate) native: Vec<Target>,
    /// The AMD targets that only `portable` asks for. An older compiler may leave some out.
    pub(crate) from_portable: BTreeSet<Target>,
    pub(crate) includes: Vec<Utf8PathBuf>,
    pub(crate) flags: ScopedFlags,
    /// The files that flags name, such as a response file or a plugin.
    pub(crate) flag_files: Vec<Utf8PathBuf>,
    pub(crate) device_libraries: Vec<(Scope, Utf8PathBuf)>,
    pub(crate) imports: Vec<Export>,
    pub(crate) renames: BTreeMap<String, String>,
    pub(crate) rdc: bool,
    pub(crate) sdk: SdkChoice,
    pub(crate) translator: bool,
    pub(crate) compress: bool,
    pub(crate) link_runtime: Option<Runtime>,
    /// What the user should hear about these settings.
    pub(crate) warnings: Vec<String>,
}

impl Settings {
    pub(crate) fn resolve(options: &Options, context: Context, env: &Env) -> Result<Self, Error> {
        let is_name = |c: char| c.is_ascii_alphanumeric() || matches!(c, '_' | '-');
        if context.name.is_empty() || !context.name.chars().all(is_name) {
            return Err(SettingsError::LibraryName(context.name).into());
        }
        let root = &context.root;
        sources::absolute(root, context.out_dir.as_std_path())?;

        let imports = Export::imported(&options.import)?;
        let mut sources = sources::find(root, options)?;
        // `OUT_DIR` differs between profiles and machines.
        for generated in sources.iter_mut().filter(|source| {
            source.path.starts_with(&context.out_dir) && !root.starts_with(&context.out_dir)
        }) {
            generated.label = format!("out/{}", sources::label(&context.out_dir, &generated.path));
        }
        for export in &imports {
            sources.extend(export.sources()?);
        }
        if sources.is_empty() {
            return Err(SettingsError::NoSources.into());
        }
        let mut includes = includes(root, options)?;
        includes.extend(imports.iter().flat_map(|export| export.includes.clone()));

        let mut common = compiler_flags(&options.defines, &options.flags);
        common.extend(hip_flags(env)?);
        let mut flag_files = Vec::new();
        let mut common = flags::expand(&common, root, &mut flag_files)?;
        let driver = DriverFlags::take(&mut common);
        let mut flags = vec![(Scope::All, common)];
        let mut libraries = vec![(Scope::All, &options.device_libraries)];
        for (name, scoped) in &options.scoped {
            let scope = Scope::parse(name)?;
            libraries.push((scope.clone(), &scoped.device_libraries));
            let own = compiler_flags(&scoped.defines, &scoped.flags);
            flags.push((scope, flags::expand(&own, root, &mut flag_files)?));
        }
        let mut device_libraries = Vec::new();
        for (scope, paths) in libraries {
            for path in paths {
                device_libraries.push((scope.clone(), sources::existing(root, path)?));
            }
        }
        let rdc = driver.rdc.unwrap_or(options.rdc) || !imports.is_empty();
        if !rdc && !device_libraries.is_empty() {
            return Err(SettingsError::LibraryWithoutRdc.into());
        }

        let mut warnings = Vec::new();
        let wanted = wanted_targets(options, &driver, env, &mut warnings)?;
        let mut list = targets::parse_lists(&wanted.names)?;
        let is_default = list.named.is_empty() && !list.native;
        let mut native = if list.native || is_default {
            native::gpus()
        } else {
            Vec::new()
        };
        let is_kept = |it: &Target| !wanted.removed.iter().any(|target| target.covers(it));
        native.retain(is_kept);
        (list.named).retain(|target| !list.from_portable.contains(target) || is_kept(target));
        if list.native && native.is_empty() && !list.named.contains(&Target::Spirv) {
            warnings.push("`native` finds no AMD GPU here, so it stands for `spirv64`".to_owned());
        }
        if is_default || (list.native && native.is_empty()) {
            list.named.insert(Target::Spirv);
        }

        Ok(Self {
            sources,
            targets: list.named,
            native,
            from_portable: list.from_portable,
            includes,
            flag_files,
            flags: ScopedFlags::new(flags),
            device_libraries,
            imports,
            renames: options.rename.clone(),
            rdc,
            sdk: sdk_choice(env)?.unwrap_or(options.sdk),
            translator: options.translator
                || env.get("HIPSPV_TRANSLATOR").is_some_and(|v| v != "0"),
            compress: driver.compress.unwrap_or(options.compress),
            link_runtime: options.link_runtime,
            warnings,
            context,
        })
    }

    /// The user's flags for one pass over `source`.
    pub(crate) fn flags_for(&self, source: &Source, view: &View) -> Vec<String> {
        let mut flags = [self.flags.for_view(view), source.flags.for_view(view)].concat();
        // Emitting is a step of its own, and clang refuses these for most targets.
        flags.retain(|flag| EmitterChoice::of_flag(flag).is_none());
        flags
    }

    /// What the user wants the SPIR-V for `target` to be made with, if they say.
    pub(crate) fn emitter(&self, target: &Target) -> Option<EmitterChoice> {
        let flags = self.flags.for_view(&View::Device(target.clone()));
        EmitterChoice::last_in(&flags).or(self.translator.then_some(EmitterChoice::Translator))
    }

    /// Tells this library from any other in a program, and is the same in every checkout.
    pub(crate) fn id(&self) -> String {
        let Context { name, owner, .. } = &self.context;
        Digest::of_list(&[name.as_str(), owner]).short()
    }

    /// The folder for what is made on the way.
    pub(crate) fn work_dir(&self) -> Utf8PathBuf {
        let Context { name, out_dir, .. } = &self.context;
        out_dir.join(format!("{name}.hipspv"))
    }

    pub(crate) fn steps_dir(&self) -> Utf8PathBuf {
        self.work_dir().join("steps")
    }

    pub(crate) fn precompiled_dir(&self) -> Utf8PathBuf {
        self.work_dir().join("precompiled")
    }

    pub(crate) fn bindings_file(&self) -> Utf8PathBuf {
        self.context
            .out_dir
            .join(format!("{}.rs", self.context.name))
    }

    pub(crate) fn archive_file(&self) -> Utf8PathBuf {
        let Context {
            name,
            out_dir,
            host,
            ..
        } = &self.context;
        out_dir.join(host.archive_file_name(name))
    }

    /// Starts the link name of each of the library's host symbols.
    pub(crate) fn symbol_prefix(&self) -> String {
        format!("hipspv_{}_", self.id())
    }
}

/// The folders in which a new file could become a source.
pub(crate) fn source_folders(root: &Utf8Path, options: &Options) -> Vec<Utf8PathBuf> {
    let patterns = options.sources.iter();
    patterns
        .filter_map(|pattern| sources::pattern_base(root, pattern))
        .collect()
}

/// The targets of the settings as the flags change them. The variable replaces those, and flags
/// can then only take named ones out.
fn wanted_targets(
    options: &Options,
    driver: &DriverFlags,
    env: &Env,
    warnings: &mut Vec<String>,
) -> Result<Edited, TargetError> {
    const CLANGS_DEFAULT: &str = "gfx906";
    if let Some(list) = env.get("HIPSPV_TARGETS") {
        return driver.removals().edit(&[list]);
    }
    let mut wanted = driver.edit(&options.targets)?;
    let list = targets::parse_lists(&wanted.names)?;
    let is_processor = |target: &Target| matches!(target, Target::Amd(_));
    if driver.names_amd && !list.native && !list.named.iter().any(is_processor) {
        wanted.names.push(CLANGS_DEFAULT.to_owned());
        warnings.push(format!(
            "AMD's triple is given with no processor, so it stands for {CLANGS_DEFAULT}, as in \
             clang; name one with `--offload-arch`"
        ));
    }
    Ok(wanted)
}

fn includes(root: &Utf8Path, options: &Options) -> Result<Vec<Utf8PathBuf>, SettingsError> {
    let folders = options.include.iter();
    folders.map(|path| sources::absolute(root, path)).collect()
}

fn compiler_flags(defines: &[String], flags: &[String]) -> Vec<String> {
    let defines = defines.iter().map(|define| format!("-D{define}"));
    defines.chain(flags.iter().cloned()).collect()
}

fn hip_flags(env: &Env) -> Result<Vec<String>, SettingsError> {
    let value = env.get("HIPFLAGS").unwrap_or_default();
    shlex::split(&value).ok_or(SettingsError::Variable {
        name: "HIPFLAGS",
        value,
        expected: "flags quoted as in a shell",
    })
}

pub(crate) fn sdk_choice(env: &Env) -> Result<Option<SdkChoice>, SettingsError> {
    let parse = |value: String| {
        SdkChoice::from_name(&value.trim().to_lowercase()).ok_or(SettingsError::Variable {
            name: "HIPSPV_SDK",
            value,
            expected: "`auto`, `builtin`, `chipstar` or `rocm`",
        })
    };
    env.get("HIPSPV_SDK").map(parse).transpose()
}
