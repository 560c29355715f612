//! `cargo xtask test`.

use std::env;
use std::path::Path;

use anyhow::{Result, ensure};
use hipspv_conda as conda;
use hipspv_terminal as shell;
use xshell::{Cmd, Shell};

use crate::emulator::{self, Emulator};
use crate::suites::{self, package_flags};
use crate::{cargo, tools};

/// The device suites that run optimised as well.
const RELEASE_SUITES: [&str; 2] = ["conformance", "language"];

const SYSTEM_PACKAGES: &str = include_str!("../system-packages.txt");
const RUST_TARGETS: &str = include_str!("../rust-targets.txt");

pub(crate) struct Test {
    /// Whether to run the tests that need Debian's packages and further Rust targets.
    pub(crate) system_packages: bool,
}

#[derive(Clone, Copy, Debug)]
enum Driver {
    Pocl,
    Intel,
    ChipStar,
}

impl Test {
    pub(crate) fn run(self, sh: &Shell) -> Result<()> {
        tools::install_test_tools()?;
        let mut failed = Vec::new();
        for (name, command) in self.rounds(sh)? {
            shell::status("Testing", &name);
            if command.run().is_err() {
                failed.push(name);
            }
        }
        if !self.system_packages {
            shell::note(left_out());
        }
        ensure!(failed.is_empty(), "tests failed in {}", failed.join("; "));
        Ok(())
    }

    fn rounds<'a>(&self, sh: &'a Shell) -> Result<Vec<(String, Cmd<'a>)>> {
        let test = |arguments: &[&str]| cargo(sh, &["test", "--no-fail-fast"]).args(arguments);
        let suites = sh.read_dir(suites::FOLDER)?;
        let release_suites = RELEASE_SUITES.map(|name| Path::new(suites::FOLDER).join(name));

        // With the rest of the workspace, the command's dependencies would get other features,
        // and be built a second time.
        let command = test(&["--package=cargo-hipspv", "--package=hipspv-conda"]);
        let mut rest = test(&["--workspace", "--exclude=xtask"])
            .args(["--exclude=cargo-hipspv", "--exclude=hipspv-conda"])
            .args(package_flags(sh, "--exclude", &suites)?)
            .env("HIPSPV_TEST_WHOLE_COMMAND", "1");
        if self.system_packages {
            rest = rest.arg("--features=hipspv-tests/system-packages");
        }
        let mut rounds = vec![
            ("the command".to_owned(), command),
            ("the workspace".to_owned(), Driver::Pocl.select(rest)?),
        ];

        let mut drivers = vec![Driver::Pocl, Driver::Intel];
        if env::var_os("HIP_PATH").is_some_and(|path| !path.is_empty()) {
            drivers.push(Driver::ChipStar);
        } else {
            shell::note("HIP_PATH names no chipStar, so nothing runs on its runtime");
        }
        for (profile, suites) in [("dev", &suites[..]), ("release", &release_suites)] {
            let packages = package_flags(sh, "--package", suites)?;
            for &driver in &drivers {
                let name = format!("the device suites on {driver:?} ({profile})");
                let round = test(&["--profile", profile]).args(&packages);
                rounds.push((name, driver.select(round)?));
            }
        }
        match Emulator::from_env() {
            Some(emulator) => {
                let packages = package_flags(sh, "--package", &suites)?;
                for (processor, gpu) in emulator::GPUS {
                    let name = format!("the device suites on an emulated {processor}");
                    rounds.push((name, emulator.select(sh, test(&[]).args(&packages), gpu)?));
                }
            }
            None => shell::note(format!(
                "{} names no emulator, so AMD code is built and not run",
                emulator::VARIABLE
            )),
        }
        Ok(rounds)
    }
}

impl Driver {
    /// Every round is built with the built-in headers, whatever SDK the machine has.
    fn select(self, command: Cmd) -> Result<Cmd> {
        let (backend, prefix) = match self {
            Self::Pocl => ("opencl", conda::toolchain_folder()?),
            Self::Intel => ("opencl", tools::test_tool("intel")?),
            Self::ChipStar => ("chipstar", conda::toolchain_folder()?),
        };
        Ok(command
            .env("HIPSPV_SDK", "builtin")
            .env("HIPSPV_BACKEND", backend)
            .env("OCL_ICD_VENDORS", prefix.join("etc/OpenCL/vendors"))
            .env("CHIP_OCL_USE_ALLOC_STRATEGY", "svm")
            .envs([("CHIP_BE", "opencl"), ("CHIP_DEVICE_TYPE", "cpu")]))
    }
}

fn left_out() -> String {
    let one_line = |list: &str| list.split_whitespace().collect::<Vec<_>>().join(" ");
    format!(
        "the tests of other hosts (Windows, Apple, aarch64, musl), of clang 19 with ROCm's \
         headers, of Intel's GPU compiler, and under Valgrind were left out. On Debian 12, run \
         them with:\n    \
         sudo apt-get install {}\n    \
         rustup target add {}\n    \
         cargo xtask test --system-packages",
        one_line(SYSTEM_PACKAGES),
        one_line(RUST_TARGETS)
    )
}
