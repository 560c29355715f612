//! One file for each subcommand.

mod cache;
mod compile;
mod compile_commands;
mod completions;
mod doctor;
mod emit;
mod init;
mod inspect;
mod new;
mod prebuild;
mod setup;
mod task;
mod verb;

use anyhow::Result;

pub(crate) use self::setup::Setup;
use self::verb::Verb;
use crate::shell;

#[derive(clap::Subcommand)]
pub(crate) enum Command {
    Setup(Setup),
    Doctor(doctor::Doctor),
    New(new::New),
    Init(init::Init),
    /// Run `cargo build`, and show the kernels' progress
    Build(Verb),
    /// Run `cargo run`, and show the kernels' progress
    Run(Verb),
    /// Run `cargo test`, and show the kernels' progress
    Test(Verb),
    /// Run `cargo check`, and show the kernels' progress
    Check(Verb),
    Compile(compile::Compile),
    Inspect(inspect::Inspect),
    Emit(emit::Emit),
    CompileCommands(compile_commands::CompileCommands),
    Prebuild(prebuild::Prebuild),
    Cache(cache::Cache),
    Completions(completions::Completions),
    #[command(hide = true)]
    Task(task::Task),
}

impl Command {
    pub(crate) fn run(self) -> Result<()> {
        match self {
            Self::Setup(command) => command.run(),
            Self::Doctor(command) => command.run(),
            Self::New(command) => command.run(),
            Self::Init(command) => command.run(),
            Self::Build(verb) => verb.run("build"),
            Self::Run(verb) => verb.run("run"),
            Self::Test(verb) => verb.run("test"),
            Self::Check(verb) => verb.run("check"),
            Self::Compile(command) => command.run(),
            Self::Inspect(command) => command.run(),
            Self::Emit(command) => command.run(),
            Self::CompileCommands(command) => command.run(),
            Self::Prebuild(command) => command.run(),
            Self::Cache(command) => command.run(),
            Self::Completions(command) => command.run(),
            Self::Task(command) => command.run(),
        }
    }

    /// Whether the command line says which targets to compile for in this process.
    pub(crate) fn has_own_targets(&self) -> bool {
        match self {
            Self::Compile(command) => !command.offload_arch.is_empty(),
            command => matches!(command, Self::Doctor(_)),
        }
    }

    /// The output options among the arguments that go to cargo.
    pub(crate) fn cargo_output(&self) -> shell::Options {
        match self {
            Self::Build(verb) | Self::Run(verb) | Self::Test(verb) | Self::Check(verb) => {
                verb.flags().output()
            }
            _ => shell::Options::default(),
        }
    }
}
