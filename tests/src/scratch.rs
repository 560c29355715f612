//! Folders and crates that tests make. They stay under `target/scratch`, to be looked at.

use std::fs;
use std::ops::Deref;
use std::process::Command;

use camino::{Utf8Path, Utf8PathBuf};

use crate::{Driver, Printed, Run, command};

/// The root of the repository.
pub fn workspace() -> &'static Utf8Path {
    Utf8Path::new(env!("CARGO_MANIFEST_DIR"))
        .parent()
        .expect("tests/ is in the repository")
}

pub(crate) fn scratch_root() -> Utf8PathBuf {
    workspace().join("target/scratch")
}

/// The target folder of every [`cargo`] command, so that our own crates are built once.
pub fn target_dir() -> Utf8PathBuf {
    scratch_root().join("target")
}

/// Cargo, to be run in `folder`.
pub fn cargo(folder: &Utf8Path) -> Command {
    let mut cargo = command(env!("CARGO"));
    cargo
        .current_dir(folder)
        .env("CARGO_TARGET_DIR", target_dir());
    cargo.envs([
        ("CARGO_PROFILE_DEV_DEBUG", "false"),
        ("CARGO_INCREMENTAL", "0"),
    ]);
    cargo
}

/// A folder that starts empty.
#[derive(Debug)]
pub struct Folder(Utf8PathBuf);

impl Folder {
    /// `name` must be one that no other test uses.
    pub fn new(name: &str) -> Self {
        let path = scratch_root().join("tests").join(name);
        if path.exists() {
            fs::remove_dir_all(&path).unwrap();
        }
        fs::create_dir_all(&path).unwrap();
        Self(path)
    }

    /// Writes a file, and the folders above it.
    pub fn write(&self, path: &str, contents: impl AsRef<[u8]>) -> &Self {
        let path = self.0.join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, contents).unwrap();
        self
    }
}

impl Deref for Folder {
    type Target = Utf8Path;

    fn deref(&self) -> &Utf8Path {
        &self.0
    }
}

/// A package as a user would write one, which depends on this checkout's crates.
#[derive(Debug)]
pub struct Crate {
    name: String,
    folder: Folder,
}

impl Crate {
    /// A package whose build script calls `Build::from_manifest().compile("kernels")`, until a
    /// test writes another. `tables` ends its manifest, whose last table is `[dependencies]`.
    pub fn new(name: &str, tables: &str) -> Self {
        let folder = Folder::new(name);
        let root = workspace();
        let manifest = format!(
            "[package]\nname = '{name}'\nversion = '0.1.0'\nedition = '2024'\n\n[workspace]\n\n\
             [build-dependencies]\nhipspv-build.path = '{root}/hipspv-build'\n\n\
             [dependencies]\nhipspv.path = '{root}/runtime-shim'\n{tables}\n"
        );
        folder
            .write("Cargo.toml", manifest)
            .write("Cargo.lock", fs::read(root.join("Cargo.lock")).unwrap())
            .write("build.rs", include_str!("bin/build-script.rs"));
        Self {
            name: name.to_owned(),
            folder,
        }
    }

    /// Cargo, with these arguments, in the package.
    pub fn cargo(&self, args: &[&str]) -> Command {
        let mut cargo = cargo(&self.folder);
        cargo.args(args);
        cargo
    }

    /// The package's binary, as `cargo build` left it.
    pub fn binary(&self) -> Utf8PathBuf {
        target_dir().join("debug").join(&self.name)
    }

    /// Runs that binary on `driver`, and fails the test unless it succeeds.
    #[track_caller]
    pub fn run_on(&self, driver: Driver) -> Printed {
        driver.select(&mut command(self.binary())).succeeds()
    }
}

impl Deref for Crate {
    type Target = Folder;

    fn deref(&self) -> &Folder {
        &self.folder
    }
}
