//! The target's C++ set-up, by the conventions of the `cc` crate.
//!
//! Only clang can compile HIP, but it is Rust's linker that links the result, against the
//! libraries of the target's own C++ compiler. So clang borrows that compiler's headers.

mod finder;
mod flags;
mod search;

use std::env::consts::EXE_SUFFIX;

use camino::{Utf8Path, Utf8PathBuf};

use self::finder::Finder;
use crate::cache::{self, Store};
use crate::digest::Digest;
use crate::env::{self, Env};
use crate::host_target::HostTarget;
use crate::json::{self, Json};
use crate::library::Link;

/// The variables that cc also reads in forms for one target.
const FOR_A_TARGET: [&str; 6] = ["CC", "CFLAGS", "CPPFLAGS", "CXX", "CXXFLAGS", "CXXSTDLIB"];

/// The other variables that we, cc or the compiler take the set-up from.
const FOR_ANY_TARGET: [&str; 8] = [
    "CC_SHELL_ESCAPED_FLAGS",
    "CPATH",
    "CPLUS_INCLUDE_PATH",
    "CRATE_CC_NO_DEFAULTS",
    "CROSS_COMPILE",
    "DEVELOPER_DIR",
    "MACOSX_DEPLOYMENT_TARGET",
    "SDKROOT",
];

/// The variables that cargo sets itself, which need no watching.
const FROM_CARGO: [&str; 2] = ["CARGO_CFG_TARGET_FEATURE", "RUSTC_LINKER"];

/// The flags and the library that go with the target's C++ compiler.
#[derive(Clone, Debug, Default)]
pub(crate) struct Cxx {
    /// For every pass: where the system's headers are, and what they mean.
    pub(crate) flags: Vec<String>,
    /// For host code alone.
    pub(crate) host_flags: Vec<String>,
    /// The standard library, unless the compiler asks for that itself.
    pub(crate) library: Option<Link>,
    /// The compilers that were asked and the folders that they named.
    sources: Vec<Utf8PathBuf>,
}

json::record! { Cxx { flags, host_flags, library, sources } }

impl Cxx {
    /// Never fails: a target with no C++ compiler can still have code that needs no headers.
    /// It starts no process while the answer in `store` holds.
    pub(crate) fn find(host: &HostTarget, clang: &Utf8Path, env: &Env, store: &Store) -> Self {
        let names = FOR_A_TARGET.iter().flat_map(|name| forms(name, host));
        let names = names.chain(FOR_ANY_TARGET.map(Into::into));
        let names = names
            .inspect(|name| env.watch(name))
            .chain(FROM_CARGO.map(Into::into));
        let mut key: Vec<_> = names
            .map(|name| format!("{name} {:?}", std::env::var(&name)))
            .collect();
        key.extend([
            cache::ENGINE_ID.to_owned(),
            clang.to_string(),
            cache::fingerprint(clang),
        ]);
        let key = Digest::of_list(&key).to_string();

        let recalled: Option<(Self, String)> = store.get(&key).and_then(|json| json::recall(&json));
        if let Some((cxx, _)) = recalled.filter(|(cxx, state)| cxx.state() == *state) {
            return cxx;
        }
        let cxx = Finder::new(host, clang).find();
        store.put(&key, (cxx.clone(), cxx.state()).to_json().into_bytes());
        cxx
    }

    /// Changes when one of the sources is installed, replaced or removed.
    fn state(&self) -> String {
        let folders = env::search_path();
        let state = |name: &Utf8PathBuf| {
            let places = folders.iter().map(|folder| folder.join(name));
            let mut places = places.flat_map(|path| [format!("{path}{EXE_SUFFIX}").into(), path]);
            let found = places.find(|path| path.exists()).unwrap_or(name.clone());
            format!("{found} {}", cache::fingerprint(&found))
        };
        self.sources.iter().map(state).collect()
    }
}

/// The forms of a variable that cc reads, the most particular first.
fn forms(name: &str, host: &HostTarget) -> [String; 4] {
    let kind = if env::is_build_machine(host) {
        "HOST"
    } else {
        "TARGET"
    };
    let for_target = format!("{name}_{host}");
    let underscored = for_target.replace('-', "_");
    [
        for_target,
        underscored,
        format!("{kind}_{name}"),
        name.to_owned(),
    ]
}
