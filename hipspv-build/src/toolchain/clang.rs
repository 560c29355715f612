//! One clang, and what it can do.

use std::env::consts::EXE_SUFFIX;
use std::io;
use std::process::{Command, Stdio};

use camino::{Utf8Path, Utf8PathBuf};

use crate::cache::{self, Store};
use crate::digest::Digest;
use crate::error::{Part, Tool, ToolchainError};
use crate::files;
use crate::json::{self, Json};

/// The first version in which LLVM's SPIR-V backend is not experimental.
const FIRST_WITH_SPIRV: u32 = 20;

/// A clang, as it describes itself.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Clang {
    /// The program.
    pub path: Utf8PathBuf,
    /// Its major version.
    pub version: u32,
    /// The first line of its `--version`.
    pub description: String,
    /// The folder that the program really lies in.
    pub bin_dir: Utf8PathBuf,
    /// The folder of its own headers.
    pub resource_dir: Utf8PathBuf,
    /// Whether it has LLVM's SPIR-V backend.
    pub has_spirv_backend: bool,
    /// The AMD processors that it compiles for: none if it has no AMDGPU backend.
    pub amd_processors: Vec<String>,
}

json::record! { Clang { path, version, description, bin_dir, resource_dir, has_spirv_backend, amd_processors } }

impl Clang {
    /// Asks the program at `path` about itself, or recalls its answers.
    pub(super) fn probe(path: &Utf8Path, store: &Store) -> Result<Self, ToolchainError> {
        let key = [cache::ENGINE_ID, path.as_str(), &cache::fingerprint(path)];
        let key = Digest::of_list(&key).to_string();
        let recalled = store.get(&key).and_then(|json| json::recall(&json));
        if let Some(clang) = recalled {
            return Ok(clang);
        }
        let clang = Self::ask(path)?;
        store.put(&key, clang.to_json().into_bytes());
        Ok(clang)
    }

    fn ask(path: &Utf8Path) -> Result<Self, ToolchainError> {
        let broken = |output: String| ToolchainError::Broken {
            clang: path.to_owned(),
            output,
        };
        let run = |args: &[&str]| {
            let output = Command::new(path).args(args).stdin(Stdio::null()).output();
            let output = output.map_err(|error| broken(error.to_string()))?;
            Ok(String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned())
        };

        // `-v` adds the version and the front end's command line to the list of processors.
        let report = run(&[
            "-v",
            "--target=amdgcn-amd-amdhsa",
            "-nogpulib",
            "--print-supported-cpus",
        ])?;
        let unreadable = || {
            broken(
                report
                    .lines()
                    .next()
                    .unwrap_or("it prints nothing")
                    .to_owned(),
            )
        };
        let (description, version) = report.lines().find_map(version_in).ok_or_else(unreadable)?;
        if description.starts_with("Apple ") {
            return Err(ToolchainError::Apple(path.to_owned()));
        }
        if version < ToolchainError::OLDEST_CLANG {
            return Err(ToolchainError::TooOld {
                clang: path.to_owned(),
                version,
            });
        }
        let real = real_path(path).map_err(|error| broken(error.to_string()))?;
        let processors = report
            .lines()
            .map(str::trim)
            .filter(|line| line.starts_with("gfx"));
        Ok(Self {
            path: path.to_owned(),
            version,
            description: description.to_owned(),
            bin_dir: real.parent().unwrap_or(&real).to_owned(),
            resource_dir: report
                .lines()
                .find_map(resource_dir_in)
                .ok_or_else(unreadable)?,
            has_spirv_backend: version >= FIRST_WITH_SPIRV
                && run(&["-print-targets"])?.contains("spirv64"),
            amd_processors: processors.map(str::to_owned).collect(),
        })
    }

    /// The library folder of its install: the resource folder is `clang/<version>` in that.
    pub(super) fn lib_dir(&self) -> &Utf8Path {
        self.resource_dir
            .ancestors()
            .nth(2)
            .unwrap_or(&self.resource_dir)
    }

    /// The tool from the same install.
    pub fn tool(&self, tool: Tool) -> Option<Utf8PathBuf> {
        let versioned = format!("{}-{}", tool.name(), self.version);
        let bin_dir = &self.bin_dir;
        program_in(bin_dir, &versioned)
            .or_else(|| program_in(self.path.parent()?, &versioned))
            .or_else(|| program_in(bin_dir, tool.name()))
    }

    /// The libclang from the same install.
    pub fn libclang(&self) -> Option<Utf8PathBuf> {
        let bin_dir = &self.bin_dir;
        let folders = [self.lib_dir(), &bin_dir.join("../lib64"), bin_dir];
        folders
            .into_iter()
            .find_map(|folder| self.libclang_in(folder))
    }

    /// The libclang in `folder`: one with our version in its name, if there is one.
    pub(super) fn libclang_in(&self, folder: &Utf8Path) -> Option<Utf8PathBuf> {
        let version = self.version;
        let names = [
            format!("libclang-{version}.so.1"),
            format!("libclang.so.{version}.1"),
            // conda-forge names it by the version of its C API. There `libclang.dll` only forwards
            // to this file, which Windows would not look for beside it.
            "libclang-13.dll".to_owned(),
            "libclang.dll".to_owned(),
            "libclang.so".to_owned(),
            "libclang.so.13".to_owned(),
            "libclang.dylib".to_owned(),
            "libclang.13.dylib".to_owned(),
        ];
        let mut known = names.iter().map(|name| folder.join(name));
        let is_versioned = |path: &Utf8PathBuf| {
            path.file_name()
                .is_some_and(|name| name.starts_with(&format!("libclang.so.{version}")))
        };
        known
            .find(|path| path.is_file())
            .or_else(|| files::list(folder).into_iter().find(is_versioned))
    }

    pub(crate) fn lacks(&self, part: Part) -> ToolchainError {
        ToolchainError::Lacks {
            clang: self.path.clone(),
            version: self.version,
            part,
        }
    }

    pub(super) fn require(&self, tool: Tool) -> Result<Utf8PathBuf, ToolchainError> {
        self.tool(tool).ok_or_else(|| self.lacks(Part::Tool(tool)))
    }
}

pub(super) fn program_in(folder: &Utf8Path, name: &str) -> Option<Utf8PathBuf> {
    Some(folder.join(format!("{name}{EXE_SUFFIX}"))).filter(|path| path.is_file())
}

/// `path` with its links resolved. Windows then gives a form in which `/` and `..` mean nothing,
/// and clang adds both to the folders that it is told of, so this returns the ordinary form.
pub(super) fn real_path(path: &Utf8Path) -> io::Result<Utf8PathBuf> {
    path.canonicalize_utf8().map(ordinary)
}

fn ordinary(path: Utf8PathBuf) -> Utf8PathBuf {
    match path.as_str().strip_prefix(r"\\?\") {
        Some(rest) => match rest.strip_prefix(r"UNC\") {
            Some(share) => format!(r"\\{share}").into(),
            None => rest.into(),
        },
        None => path,
    }
}

fn version_in(line: &str) -> Option<(&str, u32)> {
    let (_, version) = line.split_once("clang version ")?;
    Some((line, version.split('.').next()?.parse().ok()?))
}

fn resource_dir_in(line: &str) -> Option<Utf8PathBuf> {
    let (_, rest) = line.split_once(" -resource-dir ")?;
    shlex::Shlex::new(rest).next().map(Into::into)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_resolved_windows_path_gets_its_ordinary_form() {
        assert_eq!(ordinary(r"\\?\C:\llvm\bin".into()), r"C:\llvm\bin");
        assert_eq!(ordinary(r"\\?\UNC\host\llvm".into()), r"\\host\llvm");
    }

    #[test]
    fn the_library_itself_is_chosen_and_not_one_that_forwards_to_it() {
        for (installed, chosen) in [
            (&["bin/libclang.dll", "bin/libclang-13.dll"][..], 1),
            (&["bin/libclang.dll", "lib/libclang.lib"], 0),
            (&["lib/libclang-cpp.dylib", "lib/libclang.13.dylib"], 1),
            (&["lib/libclang.so.22.0git"], 0),
        ] {
            let folder = tempfile::tempdir().unwrap();
            let root = Utf8Path::from_path(folder.path()).unwrap();
            for name in installed {
                files::write(&root.join(name), "").unwrap();
            }
            let clang = Clang {
                path: root.join("bin/clang"),
                version: 22,
                description: String::new(),
                bin_dir: root.join("bin"),
                resource_dir: root.join("lib/clang/22"),
                has_spirv_backend: true,
                amd_processors: Vec::new(),
            };
            assert_eq!(clang.libclang(), Some(root.join(installed[chosen])));
        }
    }
}
