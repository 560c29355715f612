//! The target's C++ set-up, by the conventions of the `cc` crate.
//!
//! Only clang can compile HIP, but it is Rust's linker that links the result, against the
//! libraries of the target's own C++ compiler. So clang borrows that compiler's headers.

mod flags;
mod search;

use std::process::{Command, Stdio};

use camino::{Utf8Path, Utf8PathBuf};

use self::search::Search;
use super::target::System;
use super::{HostTarget, Link};
use crate::env::{self, Env};
use crate::interface::View;

/// The flags and the library that go with the target's C++ compiler.
#[derive(Clone, Debug, Default)]
pub(crate) struct Cxx {
    /// For every pass: where the system's headers are, and what they mean.
    pub(crate) flags: Vec<String>,
    /// For host code alone.
    pub(crate) host_flags: Vec<String>,
    /// The standard library, unless the compiler asks for that itself.
    pub(crate) library: Option<Link>,
}

impl Cxx {
    /// Never fails: a target with no C++ compiler can still have code that needs no headers.
    pub(crate) fn find(host: &HostTarget, clang: &Utf8Path, env: &Env) -> Self {
        let finder = Finder::new(host, clang, env);
        let mut given = finder.environment_flags();
        if host.system() == System::MacOs {
            let sdk = env.path("SDKROOT").filter(|sdk| sdk.is_dir());
            given
                .shared
                .splice(..0, sdk.map(|sdk| format!("-isysroot{sdk}")));
        }
        let (search, own_library) = finder.headers(&given.shared);
        let has_libcxx = match &search {
            Some(search) => search.has("__config"),
            None => given.shared.iter().any(|flag| flag == "-stdlib=libc++"),
        };
        let usual_library = match host.system() {
            System::WindowsMsvc => None,
            system if system == System::MacOs || has_libcxx => Some("c++".to_owned()),
            _ => Some("stdc++".to_owned()),
        };
        // An empty `CXXSTDLIB` means none.
        let mut names = finder.variables("CXXSTDLIB").into_iter();
        let library = match names.find_map(|name| std::env::var(name).ok()) {
            Some(name) => (!name.is_empty()).then_some(Link::System(name)),
            None => own_library
                .map(Link::Static)
                .or(usual_library.map(Link::System)),
        };

        let mut host_flags = finder.platform_flags(has_libcxx);
        host_flags.extend(finder.known_to_clang(given.host));
        given.shared.extend(search.iter().flat_map(Search::flags));
        Self {
            flags: given.shared,
            host_flags,
            library,
        }
    }
}

struct Finder<'a> {
    host: &'a HostTarget,
    clang: &'a Utf8Path,
    env: &'a Env,
    is_native: bool,
    build: cc::Build,
}

impl<'a> Finder<'a> {
    fn new(host: &'a HostTarget, clang: &'a Utf8Path, env: &'a Env) -> Self {
        let is_native = env::is_build_machine(host);
        let target = host.to_string();
        let mut build = cc::Build::new();
        // cc looks at the build machine's name only to tell a cross build from a native one.
        build
            .target(&target)
            .host(if is_native { &target } else { "elsewhere" });
        build.opt_level(0).debug(false).inherit_rustflags(false);
        build.cpp(true).cargo_metadata(false).cargo_warnings(false);

        let finder = Self {
            host,
            clang,
            env,
            is_native,
            build,
        };
        for name in ["CC", "CFLAGS", "CPPFLAGS", "CXX", "CXXFLAGS"] {
            finder.variables(name);
        }
        for name in [
            "CC_SHELL_ESCAPED_FLAGS",
            "CRATE_CC_NO_DEFAULTS",
            "CROSS_COMPILE",
        ] {
            env.watch(name);
        }
        finder
    }

    /// Watches the forms of a variable that cc reads, and lists them, the most particular first.
    fn variables(&self, name: &str) -> [String; 4] {
        let kind = if self.is_native { "HOST" } else { "TARGET" };
        let for_target = format!("{name}_{}", self.host);
        let underscored = for_target.replace('-', "_");
        let names = [
            for_target,
            underscored,
            format!("{kind}_{name}"),
            name.to_owned(),
        ];
        names.iter().for_each(|name| self.env.watch(name));
        names
    }

    fn environment_flags(&self) -> flags::Sorted {
        let Ok(compiler) = self.build.clone().no_default_flags(true).try_get_compiler() else {
            return flags::Sorted::default();
        };
        // With no flags from the environment, cc adds these.
        let is_ccs_own = |flag: &str| matches!(flag, "-Wall" | "-Wextra");
        let arguments = compiler.args().iter().filter_map(|flag| flag.to_str());
        let arguments = arguments
            .filter(|flag| !is_ccs_own(flag))
            .map(str::to_owned);
        flags::sort(arguments, compiler.is_like_msvc())
    }

    /// The system's headers, unless clang is to find them, and the static library that goes with
    /// them if they are not the linker's.
    fn headers(&self, flags: &[String]) -> (Option<Search>, Option<Utf8PathBuf>) {
        if self.host.system() == System::WindowsMsvc {
            // Clang finds Visual Studio as clang-cl does.
            return (None, None);
        }
        let ask = |cpp, language| {
            let compiler = self.build.clone().cpp(cpp).try_get_compiler().ok()?;
            Search::ask(compiler.to_command(), language, self.host)
        };
        if let Some(search) = ask(true, "c++") {
            return (Some(search), None);
        }
        let is_root = |flag: &String| {
            ["--sysroot", "-isysroot", "--gcc-"]
                .iter()
                .any(|start| flag.starts_with(start))
        };
        if flags.iter().any(is_root) {
            let mut clang = self.clang();
            clang.args(flags);
            return (Search::ask(clang, "c++", self.host), None);
        }
        // Left to itself, clang would give a cross build this machine's headers.
        let mut search = ask(false, "c").unwrap_or_default();
        let own = self.is_native.then(|| self.clangs_own_library()).flatten();
        let library = own.map(|(headers, library)| {
            search.before.splice(..0, headers.before);
            library
        });
        (Some(search), library)
    }

    /// The libstdc++ that came with clang. The system's shared one may be too old for its headers.
    fn clangs_own_library(&self) -> Option<(Search, Utf8PathBuf)> {
        let output = self
            .clang()
            .arg("-print-file-name=libstdc++.a")
            .output()
            .ok()?;
        let library = Utf8PathBuf::from(String::from_utf8_lossy(&output.stdout).trim());
        library.is_absolute().then_some(())?;
        Some((Search::ask(self.clang(), "c++", self.host)?, library))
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
                Some(format!(
                    "-fms-runtime-lib={}",
                    if is_static { "static" } else { "dll" }
                ))
            }
            System::MacOs => {
                let version = self.env.get("MACOSX_DEPLOYMENT_TARGET");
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
        clang.args(self.host.target_flags(&View::Host));
        clang
    }
}
