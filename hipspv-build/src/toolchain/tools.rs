//! Finds the linker and the translator, which are often packaged apart from clang.

use std::process::{Command, Stdio};

use camino::{Utf8Path, Utf8PathBuf};

use super::clang::{Clang, program_in};
use super::locate::Places;
use crate::cache::{self, Store};
use crate::digest::Digest;
use crate::error::{Tool, ToolchainError};

/// ROCm's name for its own build of the translator.
const AMD_TRANSLATOR: &str = "amd-llvm-spirv";

/// The tools that can go with one clang.
pub(super) struct Tools<'a> {
    pub(super) clang: &'a Clang,
    pub(super) places: &'a Places,
    pub(super) store: &'a Store,
}

impl Tools<'_> {
    /// An lld for AMD code objects. One that `reads_bitcode` must be no older than clang.
    pub(super) fn lld(&self, reads_bitcode: bool) -> Option<Utf8PathBuf> {
        let oldest = if reads_bitcode {
            self.clang.version
        } else {
            ToolchainError::OLDEST_CLANG
        };
        let name = Tool::Lld.name();
        let other = || {
            let folders = homebrews_lld(self.clang).chain(self.places.program_folders());
            let mut programs = folders.flat_map(|folder| self.named(&folder, &[name, "ld.lld"]));
            programs.find(|path| {
                let version = self.version(path, &["-flavor", "gnu", "--version"]);
                version.is_some_and(|version| version >= oldest)
            })
        };
        self.clang.tool(Tool::Lld).or_else(other)
    }

    /// An `llvm-spirv` that can read clang's bitcode, of the same version if there is one.
    pub(super) fn translator(&self) -> Option<Utf8PathBuf> {
        let other = || {
            let folders = self.places.program_folders();
            let programs =
                folders.flat_map(|folder| self.named(&folder, &[Tool::LlvmSpirv.name()]));
            let newer_by = |path: Utf8PathBuf| {
                let version = self.version(&path, &["--version"])?;
                Some((version.checked_sub(self.clang.version)?, path))
            };
            let (_, nearest) = programs.filter_map(newer_by).min_by_key(|(gap, _)| *gap)?;
            Some(nearest)
        };
        self.clang.tool(Tool::LlvmSpirv).or_else(other)
    }

    /// AMD's translator, if the clang is ROCm's.
    pub(super) fn amd_translator(&self) -> Option<Utf8PathBuf> {
        self.named(&self.clang.bin_dir, &[AMD_TRANSLATOR])
            .into_iter()
            .next()
    }

    /// The programs in `folder` that have one of `names`, with clang's version or without.
    fn named(&self, folder: &Utf8Path, names: &[&str]) -> Vec<Utf8PathBuf> {
        let spellings = |name: &&str| [format!("{name}-{}", self.clang.version), name.to_string()];
        let names = names.iter().flat_map(spellings);
        names.filter_map(|name| program_in(folder, &name)).collect()
    }

    /// The major version of LLVM that a program prints when given `args`, or printed before.
    fn version(&self, program: &Utf8Path, args: &[&str]) -> Option<u32> {
        let key = ["version", program.as_str(), &cache::fingerprint(program)];
        let key = Digest::of_list(&key).to_string();
        let banner = self.store.get(&key).or_else(|| {
            let mut command = Command::new(program);
            let output = command.args(args).stdin(Stdio::null()).output().ok()?;
            // A program that cannot start today, for want of a library, may start tomorrow.
            if output.status.success() {
                self.store.put(&key, output.stdout.clone());
            }
            Some(output.stdout)
        })?;
        let major = |word: &str| word.split_once('.')?.0.parse().ok();
        str::from_utf8(&banner)
            .ok()?
            .split_whitespace()
            .find_map(major)
    }
}

/// The folders of Homebrew's formulae for lld, if `clang` is in its `Cellar/llvm/<version>/bin`.
fn homebrews_lld(clang: &Clang) -> impl Iterator<Item = Utf8PathBuf> {
    let cellar = clang.bin_dir.ancestors().nth(3);
    let cellar = cellar.filter(|folder| folder.ends_with("Cellar"));
    let formulae = [format!("lld@{}", clang.version), "lld".to_owned()];
    let formulae = formulae.into_iter();
    formulae.filter_map(move |name| Some(cellar?.with_file_name("opt").join(name).join("bin")))
}
