//! `cargo xtask kit`: a folder that checks hipspv on a machine with a GPU and no Rust or clang.

use std::env::consts::EXE_SUFFIX;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use hipspv_terminal::{self as shell, HumanBytes};
use serde_json::Value;
use xshell::Shell;

use crate::{cargo, suites};

/// The two Radeons are for ROCm before 6.4, which loads no generic code.
const TARGETS: &str = "portable gfx1030 gfx1100";

/// The generated programs are most of the kit's size, so it has a quarter of the usual number.
const SEEDS: &str = "0..25";

const LIMIT: u64 = 50_000_000;

const README: &str = "\
Run ./check. It tests hipspv on this machine's GPU, times it, and prints one table.
It needs only the GPU's runtime: ROCm, chipStar or an OpenCL driver that takes SPIR-V.
HIPSPV_BACKEND and HIPSPV_DEVICE choose another device.
";

/// A program that cargo has built.
struct Built {
    /// The name of its package's folder.
    package: String,
    /// Its own name, unless it is the tests of its package's library.
    name: Option<String>,
    is_test: bool,
    path: PathBuf,
}

pub(crate) fn make(sh: &Shell) -> Result<()> {
    let packages = suites::package_flags(sh, "--package", &sh.read_dir(suites::FOLDER)?)?;
    let tests = build(sh, &["test", "--no-run"], &packages)?;
    let others = build(sh, &["build"], &["--package=hipspv-kit".to_owned()])?;

    let kit = suites::target_folder(sh, "kit");
    sh.remove_path(&kit)?;
    sh.write_file(kit.join("README.txt"), README)?;
    let mut size = 0;
    for program in tests.iter().chain(&others) {
        let to = kit.join(program.place() + EXE_SUFFIX);
        sh.create_dir(to.parent().unwrap_or(&kit))?;
        size += fs::copy(&program.path, to)?;
    }
    ensure!(size < LIMIT, "the kit has grown to {}", HumanBytes(size));
    let made = format!("target/kit ({})", HumanBytes(size));
    shell::status("Made", made);
    Ok(())
}

fn build(sh: &Shell, verb: &[&str], packages: &[String]) -> Result<Vec<Built>> {
    let messages = cargo(sh, verb)
        .args(["--release", "--message-format=json-render-diagnostics"])
        .args(packages)
        .env("CARGO_TARGET_DIR", suites::target_folder(sh, "for-kit"))
        .env("CARGO_PROFILE_RELEASE_STRIP", "symbols")
        .envs([("HIPSPV_SDK", "builtin"), ("HIPSPV_TARGETS", TARGETS)])
        .env("HIPSPV_TEST_SEEDS", SEEDS)
        .read()?;
    let messages = messages.lines().map(serde_json::from_str);
    let messages: Vec<Value> = messages
        .collect::<Result<_, _>>()
        .context("cannot read cargo's messages")?;
    Ok(messages.iter().filter_map(Built::read).collect())
}

impl Built {
    fn read(message: &Value) -> Option<Self> {
        let folder = Path::new(message["manifest_path"].as_str()?).parent()?;
        let target = &message["target"];
        Some(Self {
            package: folder.file_name()?.to_str()?.to_owned(),
            name: Some(target["name"].as_str()?.to_owned()).filter(|_| target["kind"][0] != "lib"),
            is_test: message["profile"]["test"].as_bool()?,
            path: message["executable"].as_str()?.into(),
        })
    }

    /// Where it goes in the kit.
    fn place(&self) -> String {
        let package = &self.package;
        match self.name.as_deref() {
            Some(name @ "check") => name.to_owned(),
            Some(name) if !self.is_test => format!("benchmarks/{name}"),
            Some(name) if name != package => format!("suites/{package}-{name}"),
            _ => format!("suites/{package}"),
        }
    }
}
