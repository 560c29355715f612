//! Runs the engine as a build script would, without cargo.

use std::collections::BTreeMap;
use std::fs;
use std::ops::Deref;
use std::process::Command;

use camino::Utf8PathBuf;
use hipspv_build::tooling::{self, Json, PROGRESS_VARIABLE, Progress, StepState};
use hipspv_format::bundle;

use crate::{Folder, Run, command};

/// A crate's folder with a cache of its own.
#[derive(Debug)]
pub struct Project {
    folder: Folder,
    build_script: Utf8PathBuf,
    env: BTreeMap<String, String>,
}

/// What a successful build did.
#[derive(Debug)]
pub struct Built {
    /// What it told cargo.
    pub directives: String,
    /// The steps that were not in the cache.
    pub ran: Vec<String>,
    /// The contents of its fat binaries, bindings and archive, by file name.
    pub products: BTreeMap<String, Vec<u8>>,
}

impl Project {
    /// `build_script` is the program of that name in this package, and `settings` the body of
    /// `[package.metadata.hipspv]`.
    pub fn new(build_script: &str, name: &str, settings: &str) -> Self {
        let folder = Folder::new(name);
        let cache = (
            "HIPSPV_CACHE_DIR".to_owned(),
            folder.join("cache").into_string(),
        );
        let project = Self {
            folder,
            build_script: build_script.into(),
            env: [cache].into(),
        };
        project.configure(settings);
        project
    }

    /// Replaces the body of `[package.metadata.hipspv]`.
    pub fn configure(&self, settings: &str) -> &Self {
        self.write(
            "Cargo.toml",
            format!("[package]\nname = 'p'\n[package.metadata.hipspv]\n{settings}\n"),
        );
        self
    }

    /// Sets a variable for every later build.
    pub fn env(&mut self, name: &str, value: impl ToString) -> &mut Self {
        self.env.insert(name.to_owned(), value.to_string());
        self
    }

    /// The build script, with what cargo would tell it.
    pub fn command(&self) -> Command {
        let mut command = command(&self.build_script);
        command
            .envs([
                ("CARGO_PKG_NAME", "p"),
                ("CARGO_PKG_VERSION", "0.1.0"),
                ("TARGET", tooling::build_machine()),
            ])
            .env("CARGO_MANIFEST_DIR", self.as_str())
            .env("OUT_DIR", self.join("out"))
            .envs(&self.env);
        command
    }

    /// Builds, and fails the test if that fails.
    #[track_caller]
    pub fn build(&self) -> Built {
        self.build_with(self.command())
    }

    /// Builds with an empty cache, for the right answer to compare with.
    #[track_caller]
    pub fn build_afresh(&self) -> Built {
        let cache = self.join("empty-cache");
        let _ = fs::remove_dir_all(&cache);
        let mut command = self.command();
        command.env("HIPSPV_CACHE_DIR", cache);
        self.build_with(command)
    }

    #[track_caller]
    fn build_with(&self, mut command: Command) -> Built {
        self.write("progress", "");
        let directives = command
            .env(PROGRESS_VARIABLE, self.join("progress"))
            .succeeds()
            .stdout;
        let events = fs::read_to_string(self.join("progress")).unwrap();
        let events = events
            .lines()
            .map(|line| Progress::from_json(line).unwrap());
        let mut ran: Vec<_> = events
            .filter(|event| event.state == StepState::Running)
            .map(|event| event.step)
            .collect();
        ran.sort();
        let entries = self.join("out").read_dir_utf8().unwrap().flatten();
        let products = entries
            .filter_map(|entry| Some((entry.file_name().to_owned(), fs::read(entry.path()).ok()?)));
        Built {
            directives,
            ran,
            products: products.collect(),
        }
    }

    /// The message of a build that must fail, without the paths of this machine.
    #[track_caller]
    pub fn error(&self) -> String {
        let printed = self.command().fails();
        assert_eq!(printed.stdout, "", "cargo would show this above the error");
        let home = hipspv_format::home::home().unwrap();
        printed
            .stderr
            .replace(self.as_str(), "$CRATE")
            .replace(home.to_str().unwrap(), "$HIPSPV_HOME")
    }
}

impl Deref for Project {
    type Target = Folder;

    fn deref(&self) -> &Folder {
        &self.folder
    }
}

impl Built {
    /// The image for `target` in the only fat binary.
    pub fn image(&self, target: &str) -> &[u8] {
        let [bundle] = self.bundles()[..] else {
            panic!("not one bundle: {:?}", self.products.keys())
        };
        let mut images = bundle::images(bundle).unwrap().into_iter();
        images
            .find(|(found, _)| found.to_string() == target)
            .expect("the bundle has the target")
            .1
    }

    /// The fat binaries.
    pub fn bundles(&self) -> Vec<&[u8]> {
        let bundles = self
            .products
            .iter()
            .filter(|(name, _)| name.ends_with(".hipfb"));
        bundles.map(|(_, bundle)| bundle.as_slice()).collect()
    }

    /// The generated Rust code.
    pub fn bindings(&self) -> &str {
        str::from_utf8(&self.products["kernels.rs"]).unwrap()
    }

    /// The lines that cargo shows as warnings.
    pub fn warnings(&self) -> Vec<&str> {
        self.directives
            .lines()
            .filter_map(|line| line.strip_prefix("cargo::warning="))
            .collect()
    }
}
