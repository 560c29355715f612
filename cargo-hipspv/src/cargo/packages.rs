//! Builds the kernels of the packages that the user selects, and finds the results.

use std::io::{BufReader, Seek};

use anyhow::{Context, Result, ensure};
use camino::{Utf8Path, Utf8PathBuf};
use cargo_metadata::{Message, MetadataCommand, Package};
use hipspv_build::tooling::WorkFolder;

use super::{Invocation, OffloadArch};
use crate::shell::ChildFailed;

/// Cargo's options for choosing what to build.
#[derive(clap::Args)]
#[command(about = None, long_about = None, next_help_heading = "What to build")]
pub(crate) struct Packages {
    #[command(flatten)]
    offload_arch: OffloadArch,
    /// A package of the workspace [default: the current one]
    #[arg(short, long, value_name = "NAME")]
    package: Vec<String>,
    /// Every package of the workspace
    #[arg(long, conflicts_with = "package")]
    workspace: bool,
    /// Path to Cargo.toml
    #[arg(long, value_name = "PATH")]
    manifest_path: Option<Utf8PathBuf>,
    /// Features to turn on
    #[arg(short = 'F', long, value_name = "LIST")]
    features: Vec<String>,
    /// Turn on every feature
    #[arg(long)]
    all_features: bool,
    /// Leave the default features off
    #[arg(long)]
    no_default_features: bool,
    /// The Rust targets to build for
    #[arg(long, value_name = "TRIPLE")]
    target: Vec<String>,
    /// The cargo profile to build with
    #[arg(long, value_name = "NAME")]
    profile: Option<String>,
}

/// What a build does about the code that is stored in a crate.
#[derive(Clone, Copy)]
pub(crate) enum Prebuilt {
    Store,
    Check,
    /// Build from source even if the stored code matches.
    Bypass,
}

/// What `cargo check` made of the selected packages' kernels.
pub(crate) struct Built {
    /// Each library's work folder, and the folder of its package.
    pub(crate) libraries: Vec<(WorkFolder, Utf8PathBuf)>,
    /// Whether all went well. If not, cargo has said why.
    pub(crate) result: Result<(), ChildFailed>,
}

impl Packages {
    /// The selected packages that have kernels.
    pub(crate) fn with_kernels(&self) -> Result<Vec<Package>> {
        let mut query = super::command("metadata");
        query.args(["--format-version=1", "--no-deps"]);
        let metadata = MetadataCommand::parse(super::run(query.args(self.manifest_flag()))?)?;
        let members = metadata.workspace_packages();
        let named = self.package.iter().map(|name| {
            let found = members.iter().find(|member| member.name == name);
            (found.copied()).with_context(|| format!("the workspace has no package `{name}`"))
        });
        let mut selected = match named.collect::<Result<Vec<_>>>()? {
            _ if self.workspace => members.clone(),
            named if named.is_empty() => metadata.workspace_default_packages(),
            named => named,
        };
        selected.retain(|p| p.dependencies.iter().any(|d| d.name == "hipspv-build"));
        ensure!(
            !selected.is_empty(),
            "no selected package depends on hipspv-build; `cargo hipspv init` gives one kernels"
        );
        Ok(selected.into_iter().cloned().collect())
    }

    /// Runs `cargo check` on `packages`.
    pub(crate) fn check(&self, packages: &[Package], prebuilt: Prebuilt) -> Result<Built> {
        let mut invocation = Invocation::new("check", &self.offload_arch)?;
        let (journal, mut messages) = (invocation.journal()?, tempfile::tempfile()?);
        let mode = match prebuilt {
            Prebuilt::Store => "store",
            Prebuilt::Check => "check",
            Prebuilt::Bypass => "bypass",
        };
        let names: Vec<_> = packages.iter().map(|p| p.name.as_str()).collect();
        (invocation.cargo.env("HIPSPV_PREBUILD", mode))
            .env("HIPSPV_PREBUILD_PACKAGES", names.join(","))
            .args(packages.iter().map(|p| format!("--package={}", p.id)))
            .args(self.manifest_flag())
            .args(
                self.features
                    .iter()
                    .map(|list| format!("--features={list}")),
            )
            .args(self.all_features.then_some("--all-features"))
            .args(self.no_default_features.then_some("--no-default-features"))
            .args(
                self.target
                    .iter()
                    .map(|triple| format!("--target={triple}")),
            )
            .args(self.profile.iter().map(|name| format!("--profile={name}")))
            .arg("--message-format=json-render-diagnostics")
            .stdout(messages.try_clone()?);
        let result = ChildFailed::check(invocation.run()?.status);

        let mut libraries = Vec::new();
        messages.rewind()?;
        for message in Message::parse_stream(BufReader::new(messages)) {
            if let Message::BuildScriptExecuted(script) = message?
                && let Some(package) = packages.iter().find(|p| p.id == script.package_id)
            {
                let folders = WorkFolder::all_in(&script.out_dir).into_iter();
                libraries.extend(folders.map(|folder| (folder, root(package).to_owned())));
            }
        }
        for failure in journal.failures() {
            if packages.iter().any(|package| root(package) == failure.root) {
                let folders = WorkFolder::all_in(&failure.out_dir).into_iter();
                libraries.extend(folders.map(|folder| (folder, failure.root.clone())));
            }
        }
        Ok(Built { libraries, result })
    }

    fn manifest_flag(&self) -> Option<String> {
        (self.manifest_path.as_ref()).map(|path| format!("--manifest-path={path}"))
    }
}

pub(super) fn root(package: &Package) -> &Utf8Path {
    (package.manifest_path.parent()).unwrap_or(&package.manifest_path)
}
