//! The platform that the Rust program is built for.

use std::fmt;
use std::str::FromStr;

use crate::error::HostError;

/// A Rust target that HIP code can be embedded in, such as `x86_64-unknown-linux-gnu`.
///
/// Device code depends on it too: it takes its type sizes and name mangling from the host.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct HostTarget {
    triple: String,
    arch: Arch,
    system: System,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Arch {
    X86_64,
    Aarch64,
}

/// An operating system together with its C ABI.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum System {
    LinuxGnu,
    LinuxMusl,
    WindowsMsvc,
    WindowsGnu,
    MacOs,
}

impl HostTarget {
    /// Clang's name for this target.
    ///
    /// For macOS it names version 11, whatever the deployment target is. Below 10.13, clang
    /// would deny aligned allocation to device code too.
    pub fn clang_triple(&self) -> String {
        match self.system {
            System::LinuxGnu => self.clang_triple_on("unknown-linux-gnu"),
            System::LinuxMusl => self.clang_triple_on("unknown-linux-musl"),
            System::WindowsMsvc => self.clang_triple_on("pc-windows-msvc"),
            System::WindowsGnu => self.clang_triple_on("w64-windows-gnu"),
            System::MacOs => self.clang_triple_on("apple-macosx11.0.0"),
        }
    }

    /// The file that `cargo:rustc-link-lib=static=NAME` looks for.
    pub fn archive_file_name(&self, name: &str) -> String {
        match self.system {
            System::WindowsMsvc => format!("{name}.lib"),
            _ => format!("lib{name}.a"),
        }
    }

    /// The flag that makes clang compile for this host.
    pub(crate) fn clang_flag(&self) -> String {
        format!("--target={}", self.clang_triple())
    }

    pub(crate) fn is_windows(&self) -> bool {
        matches!(self.system, System::WindowsMsvc | System::WindowsGnu)
    }

    pub(crate) fn arch(&self) -> Arch {
        self.arch
    }

    pub(crate) fn system(&self) -> System {
        self.system
    }

    /// The major and minor version of the oldest macOS that rustc builds for on this processor.
    pub(crate) fn oldest_macos(&self) -> (u32, u32) {
        match self.arch {
            Arch::X86_64 => (10, 12),
            Arch::Aarch64 => (11, 0),
        }
    }

    /// Clang's name for this target on a version of macOS, which is rustc's oldest by default.
    pub(crate) fn macos_triple(&self, version: Option<String>) -> String {
        let (major, minor) = self.oldest_macos();
        let version = version.unwrap_or(format!("{major}.{minor}"));
        self.clang_triple_on(&format!("apple-macosx{version}"))
    }

    /// Whether a compiler that says that it is for `triple` has this processor and system.
    pub(crate) fn is_called(&self, triple: &str) -> bool {
        let processors: &[&str] = match self.arch {
            Arch::X86_64 => &["x86_64"],
            Arch::Aarch64 => &["aarch64", "arm64"],
        };
        // The usual compiler for musl is a script that calls a compiler for glibc, and so reports
        // glibc's triple.
        let systems: &[&str] = match self.system {
            System::LinuxGnu | System::LinuxMusl => &["linux"],
            System::WindowsMsvc | System::WindowsGnu => &["windows", "mingw"],
            System::MacOs => &["apple"],
        };
        processors.iter().any(|name| triple.starts_with(name))
            && systems.iter().any(|name| triple.contains(name))
    }

    /// Clang's name for this target's processor on another platform.
    pub(crate) fn clang_triple_on(&self, platform: &str) -> String {
        let arch = match (self.arch, self.system) {
            (Arch::X86_64, _) => "x86_64",
            (Arch::Aarch64, System::MacOs) => "arm64",
            (Arch::Aarch64, _) => "aarch64",
        };
        format!("{arch}-{platform}")
    }
}

impl FromStr for HostTarget {
    type Err = HostError;

    fn from_str(triple: &str) -> Result<Self, HostError> {
        let unsupported = || HostError::UnsupportedTarget(triple.to_owned());
        let parts: Vec<&str> = triple.split('-').collect();
        let arch = match parts[..] {
            ["x86_64", ..] => Arch::X86_64,
            ["aarch64", ..] => Arch::Aarch64,
            _ => return Err(unsupported()),
        };
        let system = match parts[1..] {
            [_, "linux", "gnu"] => System::LinuxGnu,
            [_, "linux", "musl"] => System::LinuxMusl,
            [_, "windows", "msvc"] => System::WindowsMsvc,
            [_, "windows", "gnu" | "gnullvm"] => System::WindowsGnu,
            ["apple", "darwin"] => System::MacOs,
            _ => return Err(unsupported()),
        };
        Ok(Self {
            triple: triple.to_owned(),
            arch,
            system,
        })
    }
}

impl fmt::Display for HostTarget {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.triple)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn rust_triples_map_to_clang_triples_and_archive_names() {
        for (rust, clang, archive) in [
            (
                "x86_64-alpine-linux-musl",
                "x86_64-unknown-linux-musl",
                "libk.a",
            ),
            ("x86_64-pc-windows-gnu", "x86_64-w64-windows-gnu", "libk.a"),
            (
                "aarch64-pc-windows-msvc",
                "aarch64-pc-windows-msvc",
                "k.lib",
            ),
            ("aarch64-apple-darwin", "arm64-apple-macosx11.0.0", "libk.a"),
        ] {
            let target: HostTarget = rust.parse().unwrap();
            assert_eq!(target.to_string(), rust);
            assert_eq!(target.clang_triple(), clang);
            assert_eq!(target.archive_file_name("k"), archive);
        }
    }

    #[test]
    fn other_targets_are_refused_by_name() {
        for triple in [
            "",
            "x86_64",
            "i686-pc-windows-gnu",
            "x86_64-unknown-linux-gnux32",
        ] {
            let error = triple.parse::<HostTarget>().unwrap_err();
            assert!(error.to_string().contains(&format!("`{triple}`")));
        }
    }
}
