//! The engine without cargo, for `cargo hipspv`.
//!
//! **This is not a stable API.** It may change in any release, even a patch release, so a tool
//! that uses it must depend on an exact version of this crate.

use hipspv_format::target::Target;

pub use crate::announce::{Failure, PROGRESS_VARIABLE};
pub use crate::cache::{CacheFolder, CacheUsage};
pub use crate::engine::{CompileCommand, WorkFolder};
pub use crate::exec::{Observer, Progress, StepState, split_diagnostics};
pub use crate::host_target::HostTarget;
pub use crate::json::Json;
pub use crate::library::{Library, Link, Products};
pub use crate::plan::{Plan, Stage};
pub use crate::settings::Context;
pub use crate::toolchain::{
    AmdCodeObject, AmdSpirv, BuiltinSpirv, ChipStar, ChipStarSpirv, Clang, Compiler,
    DeviceLibraries, Emitter, Pipeline, Rocm, Sdk,
};

use crate::cache::Store;
use crate::engine::{self, Goal};
use crate::env::Env;
use crate::plan::Task;
use crate::settings::{self, Settings};
use crate::toolchain::Finder;
use crate::{Build, Error, ToolchainError};

/// The Rust target of the machine that this code runs on.
pub fn build_machine() -> &'static str {
    crate::env::BUILD_MACHINE
}

/// Builds a library into `context.out_dir`, and prints nothing.
///
/// # Errors
///
/// As [`Build::try_compile`].
pub fn build(build: &Build, context: Context, observer: Observer) -> Result<Library, Error> {
    Ok(run(build, context, observer, Goal::Library)?.1)
}

/// Reads the sources and returns what [`build`] would do next. The files that the plan reads
/// are left in `context.out_dir`, so that its commands can be run.
///
/// # Errors
///
/// As [`Build::try_compile`].
pub fn plan(build: &Build, context: Context) -> Result<Plan, Error> {
    Ok(run(build, context, &|_| {}, Goal::Plan)?.0)
}

fn run(
    build: &Build,
    context: Context,
    observer: Observer,
    goal: Goal,
) -> Result<(Plan, Library), Error> {
    let env = Env::default();
    engine::run(
        &Settings::resolve(&build.options, context, &env)?,
        &env,
        observer,
        goal,
    )
}

/// Does a step that a printed [`Plan`] shows as `cargo hipspv task JSON`.
///
/// # Errors
///
/// If `json` is not such a step, or the step fails.
pub fn run_task(json: &str) -> Result<(), Box<dyn std::error::Error + Send + Sync>> {
    Task::from_json(json)?.run(&[]).map(drop)
}

/// What a build in this environment would find.
#[derive(Debug)]
pub struct Installed {
    /// Every clang that could be chosen, best first, or why it cannot be.
    pub clangs: Vec<Result<Clang, ToolchainError>>,
    /// The chipStar install that would be used.
    pub chipstar: Result<Option<ChipStar>, ToolchainError>,
    /// The ROCm install whose headers would be tried.
    pub rocm: Result<Option<Rocm>, ToolchainError>,
}

/// Looks for every compiler and SDK.
///
/// # Errors
///
/// If a variable holds something that it cannot.
pub fn installed() -> Result<Installed, Error> {
    with_finder(|finder| {
        Ok(Installed {
            clangs: finder.clangs(None).collect(),
            chipstar: finder.chipstar(),
            rocm: finder.rocm(),
        })
    })
}

/// What would compile `target` in this environment.
///
/// # Errors
///
/// If nothing can. The error has the remedy.
pub fn compiler(target: &Target) -> Result<Compiler, Error> {
    with_finder(|finder| finder.compiler(target, None))
}

fn with_finder<T>(find: impl FnOnce(&Finder) -> Result<T, Error>) -> Result<T, Error> {
    let (env, store) = (Env::default(), Store::new(CacheFolder::from_env()?));
    find(&Finder::new(
        &env,
        &store,
        settings::sdk_choice(&env)?.unwrap_or_default(),
    ))
}
