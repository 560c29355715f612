//! `cargo demo` and the other tasks, which need nothing but Rust and no root.

mod emulator;
mod kit;
mod suites;
mod test;
mod tools;

use std::env;
use std::path::Path;
use std::process::ExitCode;

use anyhow::Result;
use xshell::{Cmd, Shell};

use crate::test::Test;

const USAGE: &str = "\
Usage: cargo xtask <TASK>

  demo [EXAMPLE]            Install a toolchain and a CPU device, then run a folder of examples/
  test [--system-packages]  Install a toolchain and the test tools, then run the tests. The option
                            adds those that need Debian's packages and further Rust targets
  kit                       Make target/kit, which checks hipspv on a machine with only a GPU";

enum Task<'a> {
    Demo { example: &'a str },
    Test(Test),
    Kit,
    Help,
}

impl<'a> Task<'a> {
    /// This is done by hand because `cargo demo` would have to wait for clap to compile.
    fn parse(arguments: &[&'a str]) -> Option<Self> {
        let test = |system_packages| Self::Test(Test { system_packages });
        Some(match *arguments {
            ["help", ..] | [.., "--help" | "-h"] => Self::Help,
            ["demo"] => Self::Demo {
                example: "path-tracer",
            },
            ["demo", example] if !example.starts_with('-') => Self::Demo { example },
            ["test"] => test(false),
            ["test", "--system-packages"] => test(true),
            ["kit"] => Self::Kit,
            _ => return None,
        })
    }

    fn run(self) -> Result<()> {
        let sh = Shell::new()?;
        sh.change_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("../.."));
        match self {
            Self::Demo { example } => {
                tools::install_toolchain()?;
                cargo(&sh, &["run", "--package", example]).run()?;
            }
            Self::Test(test) => {
                tools::install_toolchain()?;
                test.run(&sh)?;
            }
            Self::Kit => {
                tools::install_toolchain()?;
                kit::make(&sh)?;
            }
            Self::Help => println!("{USAGE}"),
        }
        Ok(())
    }
}

fn main() -> ExitCode {
    let arguments: Vec<String> = env::args().skip(1).collect();
    let arguments: Vec<&str> = arguments.iter().map(String::as_str).collect();
    let Some(task) = Task::parse(&arguments) else {
        eprintln!("{USAGE}");
        return ExitCode::from(2);
    };
    if let Err(error) = task.run() {
        hipspv_terminal::error(error.as_ref());
        return ExitCode::from(hipspv_terminal::FAILURE);
    }
    ExitCode::SUCCESS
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
