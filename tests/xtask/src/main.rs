//! `cargo demo` and `cargo xtask test`, which need nothing but Rust and no root.

mod test;
mod tools;

use std::env;
use std::path::Path;
use std::process::ExitCode;

use anyhow::Result;
use clap::Parser;
use xshell::{Cmd, Shell};

#[derive(Parser)]
#[command(bin_name = "cargo xtask", about)]
enum Task {
    /// Install a toolchain and a CPU device, then run an example
    Demo {
        /// A folder of examples/
        #[arg(default_value = "path-tracer")]
        example: String,
    },
    /// Install a toolchain and the test tools, then run the tests
    Test(test::Test),
}

fn main() -> ExitCode {
    cargo_hipspv::shell::conclude(run(Task::parse()))
}

fn run(task: Task) -> Result<()> {
    let sh = Shell::new()?;
    sh.change_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("../.."));
    tools::install_toolchain()?;
    match task {
        Task::Demo { example } => Ok(cargo(&sh, &["run", "--package", &example]).run()?),
        Task::Test(test) => test.run(&sh),
    }
}

/// Cargo, without the variables that describe this package. Some build scripts watch those, and
/// would run again, with all that depends on them.
fn cargo<'a>(sh: &'a Shell, arguments: &[&str]) -> Cmd<'a> {
    let describes_us = |name: &&str| {
        ["CARGO_PKG_", "CARGO_MANIFEST_"]
            .iter()
            .any(|start| name.starts_with(start))
    };
    let names: Vec<_> = env::vars_os().map(|(name, _)| name).collect();
    let names = names.iter().filter_map(|name| name.to_str());
    let command = sh.cmd(env!("CARGO")).args(arguments);
    names.filter(describes_us).fold(command, Cmd::env_remove)
}
