//! `cargo hipspv compile-commands`.

use std::collections::BTreeMap;
use std::fs;

use anyhow::{Context, Result};
use camino::{Utf8Path, Utf8PathBuf};
use hipspv_build::tooling::Json;
use serde_json::Value;

use crate::cargo::{Packages, Prebuilt};
use crate::{scaffold, shell};

/// Write the compile_commands.json with which clangd understands a crate's kernels
#[derive(clap::Args)]
pub(crate) struct CompileCommands {
    #[command(flatten)]
    packages: Packages,
}

impl CompileCommands {
    pub(crate) fn run(self) -> Result<()> {
        let packages = self.packages.with_kernels()?;
        let built = self.packages.check(&packages, Prebuilt::Bypass)?;
        // An editor is of most use when the sources have errors, so those do not stop this.
        let mut databases = BTreeMap::<_, BTreeMap<_, _>>::new();
        for (library, root) in built.libraries {
            let database = databases.entry(root).or_default();
            // Clangd takes one command for a file. The first target's is as good as any.
            for command in library.compile_commands() {
                database.entry(command.file.clone()).or_insert(command);
            }
        }
        for (root, commands) in databases {
            let path = root.join("compile_commands.json");
            let mut entries = existing(&path)?;
            entries.retain(|entry| {
                let file = entry["file"].as_str().map(Utf8PathBuf::from);
                !file.is_some_and(|file| commands.contains_key(&file))
            });
            for command in commands.values() {
                entries.push(command.to_json().parse()?);
            }
            scaffold::write(&path, &(serde_json::to_string_pretty(&entries)? + "\n"))?;
            shell::status("Wrote", path);
        }
        Ok(built.result?)
    }
}

/// The entries that are there already. Another tool may have written some.
fn existing(path: &Utf8Path) -> Result<Vec<Value>> {
    if !path.exists() {
        return Ok(Vec::new());
    }
    let read = || -> Result<_> { Ok(serde_json::from_slice(&fs::read(path)?)?) };
    read().with_context(|| format!("cannot add to {path}"))
}
