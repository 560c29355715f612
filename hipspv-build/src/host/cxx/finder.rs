//! Asks cc, the target's compilers and clang what the C++ set-up is.

use std::process::{Command, Stdio};

use camino::{Utf8Path, Utf8PathBuf};

use super::search::Search;
use super::{Cxx, flags, forms};
use crate::env;
use crate::host_target::HostTarget;
use crate::host_target::System;
use crate::library::Link;

/// The starts of the flags that tell clang where to find another system's headers.
const ROOTS: [&str; 3] = ["--sysroot", "-isysroot", "--gcc-"];

pub(super) struct Finder<'a> {
    host: &'a HostTarget,
    clang: &'a Utf8Path,
    build: cc::Build,
    /// The compilers that have been asked.
    asked: Vec<Utf8PathBuf>,
}

impl<'a> Finder<'a> {
    pub(super) fn new(host: &'a HostTarget, clang: &'a Utf8Path) -> Self {
        let mut build = cc::Build::new();
        build
            .target(&host.to_string())
            .host(env::BUILD_MACHINE)
            .cpp(true);
        build.opt_level(0).debug(false).inherit_rustflags(false);
        build
            .cargo_metadata(false)
            .cargo_warnings(false)
            .out_dir(std::env::temp_dir());
        Self {
            host,
            clang,
            build,
            asked: Vec::new(),
        }
    }

    pub(super) fn find(mut self) -> Cxx {
        let flags::Sorted { mut shared, host } = self.environment_flags();
        if self.host.system() == System::MacOs {
            let sdk = env::unwatched("SDKROOT").map(|sdk| format!("-isysroot{sdk}"));
            shared.splice(..0, sdk);
        }
        let (search, own_library) = self.headers(&shared);
        let has_libcxx = search.as_ref().is_some_and(|search| search.has("__config"));
        let mut host_flags = self.platform_flags(has_libcxx);
        host_flags.extend(self.known_to_clang(host));
        shared.extend(search.iter().flat_map(Search::flags));
        let library = self.library(own_library, has_libcxx);
        self.asked
            .extend(search.iter().flat_map(Search::folders).cloned());
        Cxx {
            flags: shared,
            host_flags,
            library,
            sources: self.asked,
        }
    }

    fn environment_flags(&self) -> flags::Sorted {
        let Ok(compiler) = self.build.clone().no_default_flags(true).try_get_compiler() else {
            return flags::Sorted::default();
        };
        // cc adds these warnings itself when the environment gives it no flags.
        let is_ccs_own = |flag: &str| matches!(flag, "-Wall" | "-Wextra");
        let arguments = compiler.args().iter().filter_map(|flag| flag.to_str());
        let arguments = arguments
            .filter(|flag| !is_ccs_own(flag))
            .map(str::to_owned);
        flags::sort(arguments, compiler.is_like_msvc())
    }

    /// The system's headers, unless clang is to find them, and the static library that goes with
    /// them if they are not the linker's.
    fn headers(&mut self, flags: &[String]) -> (Option<Search>, Option<Utf8PathBuf>) {
        if self.host.system() == System::WindowsMsvc {
            // Clang finds Visual Studio as clang-cl does.
            return (None, None);
        }
        if let Some(search) = self.ask("c++") {
            return (Some(search), None);
        }
        if flags
            .iter()
            .any(|flag| ROOTS.iter().any(|start| flag.starts_with(start)))
        {
            let mut clang = self.clang();
            // A GCC that came with clang would win over the sysroot's.
            let sysroot = flags
                .iter()
                .rev()
                .find_map(|flag| flag.strip_prefix("--sysroot="));
            clang.args(sysroot.map(|root| format!("--gcc-toolchain={root}/usr")));
            clang.args(flags);
            return (Search::ask(clang, "c++", self.host), None);
        }
        // Left to itself, clang would give a cross build this machine's headers.
        let mut search = self.ask("c").unwrap_or_default();
        let library = self.clangs_own_library().map(|(headers, library)| {
            search.before.splice(..0, headers.before);
            library
        });
        (Some(search), library)
    }

    /// The search path of the target's compiler for `language`.
    fn ask(&mut self, language: &str) -> Option<Search> {
        let compiler = self.build.cpp(language == "c++").try_get_compiler().ok()?;
        self.asked
            .extend(Utf8Path::from_path(compiler.path()).map(Into::into));
        Search::ask(compiler.to_command(), language, self.host)
    }

    /// The libstdc++ that came with clang. The system's shared one may be too old for its headers.
    fn clangs_own_library(&self) -> Option<(Search, Utf8PathBuf)> {
        env::is_build_machine(self.host).then_some(())?;
        let output = self
            .clang()
            .arg("-print-file-name=libstdc++.a")
            .output()
            .ok()?;
        let library = Utf8PathBuf::from(String::from_utf8_lossy(&output.stdout).trim());
        library.is_absolute().then_some(())?;
        Some((Search::ask(self.clang(), "c++", self.host)?, library))
    }

    fn library(&self, own: Option<Utf8PathBuf>, has_libcxx: bool) -> Option<Link> {
        let names = forms("CXXSTDLIB", self.host);
        if let Some(name) = names.iter().find_map(|name| std::env::var(name).ok()) {
            return (!name.is_empty()).then_some(Link::System(name));
        }
        let usual = match (self.host.system(), has_libcxx) {
            (System::WindowsMsvc, _) => return None,
            (System::MacOs, _) | (_, true) => "c++",
            _ => "stdc++",
        };
        Some(own.map_or_else(|| Link::System(usual.to_owned()), Link::Static))
    }

    /// What it takes for host code to link with Rust's.
    fn platform_flags(&self, has_libcxx: bool) -> Vec<String> {
        let mut flags = vec![
            "-ffunction-sections".to_owned(),
            "-fdata-sections".to_owned(),
        ];
        flags.extend(match self.host.system() {
            System::LinuxGnu | System::LinuxMusl => Some("-fPIC".to_owned()),
            // GCC built the thread-local variables of MinGW's libstdc++ this way.
            System::WindowsGnu => (!has_libcxx).then(|| "-femulated-tls".to_owned()),
            System::WindowsMsvc => {
                let features = env::unwatched("CARGO_CFG_TARGET_FEATURE").unwrap_or_default();
                let is_static = features.split(',').any(|feature| feature == "crt-static");
                let kind = if is_static { "static" } else { "dll" };
                Some(format!("-fms-runtime-lib={kind}"))
            }
            System::MacOs => {
                let version = env::unwatched("MACOSX_DEPLOYMENT_TARGET");
                Some(format!("--target={}", self.host.macos_triple(version)))
            }
        });
        flags
    }

    /// `flags` without those that only GCC has.
    fn known_to_clang(&self, mut flags: Vec<String>) -> Vec<String> {
        if flags.is_empty() {
            return flags;
        }
        let mut clang = self.clang();
        let output = clang
            .args(&flags)
            .args(["-###", "-c", "-x", "c++", "-"])
            .output();
        let report = output.map(|output| output.stderr).unwrap_or_default();
        let report = String::from_utf8_lossy(&report);
        let complaints = report
            .lines()
            .filter_map(|line| line.split_once("unknown argument"));
        let unknown: Vec<_> = complaints
            .filter_map(|(_, rest)| rest.split('\'').nth(1))
            .collect();
        flags.retain(|flag| !unknown.contains(&flag.as_str()));
        flags.extend(
            [
                "-Wno-unknown-warning-option",
                "-Wno-ignored-optimization-argument",
            ]
            .map(Into::into),
        );
        flags
    }

    fn clang(&self) -> Command {
        let mut clang = Command::new(self.clang);
        clang.arg("--no-default-config").stdin(Stdio::null());
        clang.arg(self.host.clang_flag());
        clang
    }
}
