//! Gives a crate what it needs to have kernels.

mod manifest;
mod origin;

use std::fs;

use anyhow::{Context, Result, ensure};
use camino::Utf8Path;
use toml_edit::{Array, Item, value};

use self::manifest::Manifest;
pub(crate) use self::origin::Origin;
use crate::{cargo, shell};

pub(crate) const MAIN: &str = include_str!("../../templates/main.rs");
const BUILD_SCRIPT: &str = include_str!("../../templates/build.rs");
const KERNEL: &str = include_str!("../../templates/saxpy.hip");

/// Adds the dependencies, the settings, a build script and a first kernel. Nothing that the crate
/// already has is replaced.
pub(crate) fn add_kernels(manifest_path: &Utf8Path, origin: &Origin) -> Result<()> {
    let folder = manifest_path.parent().unwrap_or(manifest_path);
    let workspace_path = cargo::workspace_manifest(manifest_path)?;
    let mut manifest = Manifest::read(manifest_path)?;
    ensure!(
        manifest.get(&["package"]).is_some(),
        "{manifest_path} is a workspace without a package; run this in one of its members"
    );
    let has_own_script = match manifest.get(&["package", "build"]) {
        Some(setting) if setting.as_bool() != Some(true) => true,
        _ => folder.join("build.rs").exists(),
    };

    manifest.add(&["dependencies"], "hipspv", origin.shim())?;
    manifest.add(&["build-dependencies"], "hipspv-build", origin.engine())?;
    let sources: Item = value(Array::from_iter(["kernels/**/*.hip"]));
    let is_first = manifest.add(&["package", "metadata", "hipspv"], "sources", sources)?;
    manifest.save()?;
    if let Some(format) = origin.patch() {
        // Cargo heeds a patch only at the root of a workspace.
        let mut workspace = Manifest::read(&workspace_path)?;
        workspace.add(&["patch", "crates-io"], "hipspv-format", format)?;
        workspace.save()?;
    }

    let kernels = folder.join("kernels");
    if is_first && !has_kernel(&kernels) {
        write(&kernels.join("saxpy.hip"), KERNEL)?;
    }
    if !has_own_script {
        write(&folder.join("build.rs"), BUILD_SCRIPT)?;
    } else if is_first {
        shell::note(
            "the crate has its own build script; add this to its `main`:\n      \
             hipspv_build::Build::from_manifest().compile(\"kernels\");",
        );
    }
    Ok(())
}

fn has_kernel(folder: &Utf8Path) -> bool {
    let mut entries = folder.read_dir_utf8().into_iter().flatten().flatten();
    entries.any(|entry| match entry.file_type() {
        Ok(kind) if kind.is_dir() => has_kernel(entry.path()),
        _ => (entry.path().extension()).is_some_and(|end| end.eq_ignore_ascii_case("hip")),
    })
}

pub(crate) fn write(path: &Utf8Path, text: &str) -> Result<()> {
    fs::create_dir_all(path.parent().unwrap_or(path))
        .and_then(|()| fs::write(path, text))
        .with_context(|| format!("cannot write {path}"))
}
