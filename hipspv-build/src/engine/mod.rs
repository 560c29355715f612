//! A build from end to end: settings, toolchain, survey, plan, run.

mod device_library;
mod links;
mod survey;
mod work_folder;
mod workspace;

use hipspv_format::home;

use self::survey::Survey;
pub use self::work_folder::WorkFolder;
pub(crate) use self::workspace::Workspace;
use crate::announce::announce;
use crate::cache::{Cache, CacheFolder, Store};
use crate::env::Env;
use crate::error::StepFailure;
use crate::exec::{Executor, Observer, Progress, first_error};
use crate::json;
use crate::library::Library;
use crate::plan::{Plan, Planner, Unit};
use crate::settings::Settings;
use crate::toolchain::{Finder, Rocm, Sdk, Support, Toolchain};
use crate::view::View;
use crate::watched::Role;
use crate::{Error, env};

/// An entry of `compile_commands.json`: how one source is parsed for one target.
#[derive(Clone, Debug)]
pub struct CompileCommand {
    /// The folder that the command runs in.
    pub directory: camino::Utf8PathBuf,
    /// The source.
    pub file: camino::Utf8PathBuf,
    /// The compiler and its arguments, with nothing to say what it should make or where.
    pub arguments: Vec<String>,
}

json::record! { CompileCommand { directory, file, arguments } }

/// How far a build goes.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Goal {
    /// Read the sources, and plan the rest.
    Plan,
    Library,
}

struct Engine<'a> {
    settings: &'a Settings,
    env: &'a Env,
    store: &'a Store,
    observer: Observer<'a>,
    goal: Goal,
}

/// Builds the library of a build script, and announces each step.
pub(crate) fn library(settings: &Settings, env: &Env) -> Result<Library, Error> {
    let observer = |step: &Progress| announce(step);
    Ok(run(settings, env, &observer, Goal::Library)?.1)
}

/// Builds the library that `settings` describe. Returns it with the plan that makes it.
pub(crate) fn run(
    settings: &Settings,
    env: &Env,
    observer: Observer,
    goal: Goal,
) -> Result<(Plan, Library), Error> {
    let workspace = Workspace::open(settings)?;
    env.watch(home::CACHE_VARIABLE);
    let cache = CacheFolder::from_env()?;
    let support = Support::unpack(
        cache.as_ref().map(|cache| cache.path.as_path()),
        &settings.work_dir(),
    )?;
    let store = Store::new(cache);

    let mut finder = Finder::new(env, &store, settings.sdk);
    finder.rdc = settings.rdc;
    // A ROCm that the user did not name is used only in a native build, because its headers expect
    // this machine's C library.
    finder.may_guess_rocm = env::is_build_machine(&settings.context.host);
    let mut warnings = settings.warnings.clone();
    let toolchain = finder.toolchain(settings, support.clone(), &mut warnings)?;

    let engine = Engine {
        settings,
        env,
        store: &store,
        observer,
        goal,
    };
    let (plan, mut library) = engine.build(&toolchain).or_else(|error| {
        let Some(rocm) = guessed_rocm_behind(&error, &toolchain) else {
            return Err(error);
        };
        finder.may_guess_rocm = false;
        let builtin = finder.toolchain(settings, support, &mut Vec::new());
        let (major, minor) = rocm.version;
        warnings.push(format!(
            "the ROCm {major}.{minor} headers in {} cannot compile these sources; using the built-in headers",
            rocm.root
        ));
        match builtin.and_then(|toolchain| engine.build(&toolchain)) {
            Err(_) if is_in_users_code(&error, settings) => Err(error),
            result => result,
        }
    })?;
    library.warnings.splice(..0, warnings);
    workspace.close(&library)?;
    Ok((plan, library))
}

impl Engine<'_> {
    fn build(&self, toolchain: &Toolchain) -> Result<(Plan, Library), Error> {
        let settings = self.settings;
        let context = &settings.context;
        // The cache distrusts files that change after it is opened, so these are written before
        // that.
        let mut units = survey::prepare(settings, toolchain)?;
        let libraries = device_library::unpack(settings, toolchain)?;
        let cache = Cache::new(
            self.store,
            &[&context.root, &context.out_dir, &toolchain.support.folder],
            self.env,
        );
        let executor = Executor::new(settings, cache, self.observer);

        let surveyed = Survey {
            settings,
            toolchain,
            executor: &executor,
        }
        .run(&mut units);
        // These are written before the sources are read, because an editor needs them most when a
        // source has errors.
        self.write_compile_commands(toolchain, &units)?;
        surveyed?;

        let mut planner = Planner::new(settings, toolchain);
        let products = planner.library(&units, &libraries);
        let plan = planner.finish();
        let mut links = Vec::new();
        if self.goal == Goal::Library {
            executor.run(&plan)?;
            links = links::needed(toolchain, &units)?;
        }

        let mut watched = executor.watched();
        let libraries = settings.device_libraries.iter();
        watched.add(Role::Own, libraries.map(|(_, path)| path));
        // Files that the build writes are not watched, because they would look changed every time.
        let written = [settings.work_dir(), toolchain.support.folder.clone()];
        watched.remove(|path| {
            written
                .iter()
                .any(|folder| path.starts_with(folder.as_str()))
        });
        Ok((
            plan,
            Library {
                products,
                targets: toolchain
                    .compilers
                    .iter()
                    .map(|c| c.target.clone())
                    .collect(),
                links,
                warnings: executor.warnings(),
                watched,
            },
        ))
    }

    fn write_compile_commands(&self, toolchain: &Toolchain, units: &[Unit]) -> Result<(), Error> {
        let mut planner = Planner::new(self.settings, toolchain);
        let mut commands = Vec::new();
        for unit in units {
            commands.extend(toolchain.device_views().map(|view| CompileCommand {
                directory: self.settings.context.root.clone(),
                file: unit.source.path.clone(),
                arguments: planner.pass(unit, &view).bare_command().words(),
            }));
        }
        let path = self.settings.work_dir().join(work_folder::COMPILE_COMMANDS);
        Ok(json::write(&path, &commands)?)
    }
}

/// If `error` came from compiling with the headers of a ROCm that the user did not name, that ROCm.
fn guessed_rocm_behind<'a>(error: &Error, toolchain: &'a Toolchain) -> Option<&'a Rocm> {
    let Error::Step(error) = error else {
        return None;
    };
    let view: &View = error.view.as_ref()?;
    let is_compile_error = matches!(
        error.cause,
        StepFailure::Diagnostics(_) | StepFailure::Crashed(_)
    );
    match toolchain.compiler(view).pipeline.sdk() {
        Sdk::Rocm(rocm) if is_compile_error && !rocm.is_named => Some(rocm),
        _ => None,
    }
}

/// Whether the compiler's first error points into the crate, and not into an SDK.
fn is_in_users_code(error: &Error, settings: &Settings) -> bool {
    let root = settings.context.root.as_str();
    matches!(error, Error::Step(step) if first_error(&step.cause).is_some_and(|it| it.starts_with(root)))
}
