//! Sorts compiler flags by the passes that they are for.

use std::io;

use camino::{Utf8Path, Utf8PathBuf};
use hipspv_format::target::Target;

use super::targets::{self, TargetError};
use super::xarch;
use crate::files::{self, At, FileError};
use crate::view::View;

/// The passes that a flag or a device library is for. Wider scopes sort first.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Scope {
    All,
    Host,
    /// Every target that ROCm runs.
    Amd,
    /// One target. An AMD processor with no features stands for all of its target IDs.
    Target(Target),
}

impl Scope {
    pub(super) fn parse(name: &str) -> Result<Self, TargetError> {
        match name.to_lowercase().as_str() {
            "host" => Ok(Self::Host),
            "amd" | "rocm" | "amdgcn" => Ok(Self::Amd),
            name => targets::parse(name).map(Self::Target),
        }
    }

    pub(crate) fn covers(&self, view: &View) -> bool {
        match (self, view) {
            (Self::All, _) | (Self::Host, View::Host) => true,
            (Self::Amd, View::Device(target)) => target.is_amd(),
            (Self::Target(ours), View::Device(theirs)) => ours.covers(theirs),
            _ => false,
        }
    }
}

/// Lists of flags, each for some passes, from the most general to the most particular.
#[derive(Clone, Debug, Default)]
pub(crate) struct ScopedFlags(Vec<(Scope, Vec<String>)>);

impl ScopedFlags {
    pub(super) fn new(mut lists: Vec<(Scope, Vec<String>)>) -> Self {
        lists.sort_by(|a, b| a.0.cmp(&b.0));
        Self(lists)
    }

    pub(crate) fn for_view(&self, view: &View) -> Vec<String> {
        let covering = self.0.iter().filter(|(scope, _)| scope.covers(view));
        let flags = covering.flat_map(|(_, flags)| grouped(flags));
        flags.flat_map(|flag| as_seen_by(view, flag)).collect()
    }

    /// The values that any list gives the flag `name`, whether joined to it or not.
    pub(crate) fn values<'a>(&'a self, name: &'a str) -> impl Iterator<Item = &'a str> {
        let flags = self.0.iter().flat_map(|(_, flags)| grouped(flags));
        flags.filter_map(move |flag| match flag {
            [scope, flag] if scope.starts_with(xarch::START) => flag.strip_prefix(name),
            [flag, value] => (flag == name).then_some(value.as_str()),
            flag => flag[0].strip_prefix(name),
        })
    }
}

/// What `flag` is to the pass for `view`, once any `-Xarch_` has been matched.
fn as_seen_by(view: &View, flag: &[String]) -> Vec<String> {
    let [scope, inner] = flag else {
        return flag.to_vec();
    };
    let name = scope.strip_prefix(xarch::START);
    match name.and_then(|name| xarch::selects(name, view)) {
        None => flag.to_vec(),
        Some(false) => Vec::new(),
        // This form takes it past `for_device`: the user has said where it goes.
        Some(true) if *view != View::Host && is_host_only(inner) => {
            vec!["-Xarch_device".to_owned(), inner.clone()]
        }
        Some(true) => vec![inner.clone()],
    }
}

/// Flags whose value is the next argument, as that of any `-Xarch_` is.
const TAKE_A_VALUE: &[&str] = &[
    "-D",
    "-U",
    "-I",
    "-Xclang",
    "-mllvm",
    "-imacros",
    "-include",
    "-isystem",
    "-idirafter",
    "-iquote",
    "-isysroot",
];

/// The starts of flags that harden, instrument or tune code for the host's processor.
const HOST_ONLY: &[&str] = &[
    "-D_FORTIFY_SOURCE",
    "-D_GLIBCXX_ASSERTIONS",
    "-D_LIBCPP_HARDENING_MODE",
    "-Wp,-D_FORTIFY_SOURCE",
    "-Wp,-D_GLIBCXX_ASSERTIONS",
    "-Wp,-U_FORTIFY_SOURCE",
    "-Wl,",
    "-faligned-alloc-unavailable",
    "-fcf-protection",
    "-fcoverage-",
    "-ffat-lto-objects",
    "-flto",
    "-fno-plt",
    "-fprofile-",
    "-fsanitize",
    "-fstack-clash-protection",
    "-fstack-protector",
    "-ftrivial-auto-var-init",
    "-fzero-call-used-regs",
    "-march=",
    "-mbranch-protection",
    "-mtune=",
    "-specs=",
];

/// Whether `flag` means nothing, or does harm, in a device compile.
pub(crate) fn is_host_only(flag: &str) -> bool {
    HOST_ONLY.iter().any(|start| flag.starts_with(start))
}

/// Splits arguments into flags, each with its value if that is an argument of its own.
pub(super) fn grouped(mut arguments: &[String]) -> impl Iterator<Item = &[String]> {
    std::iter::from_fn(move || {
        let flag = arguments.first()?.as_str();
        let has_value = TAKE_A_VALUE.contains(&flag) || flag.starts_with(xarch::START);
        arguments.split_off(..arguments.len().min(1 + usize::from(has_value)))
    })
}

/// `arguments` without what must not reach a device compile.
pub(crate) fn for_device(arguments: &[String]) -> Vec<String> {
    let is_wanted = |flag: &&[String]| match flag {
        [xclang, flag] if xclang == "-Xclang" => !is_host_only(flag),
        flag => !is_host_only(&flag.concat()),
    };
    grouped(arguments)
        .filter(is_wanted)
        .flatten()
        .cloned()
        .collect()
}

/// Puts each `@file`'s arguments in its place, which libclang would not. Adds those files, and
/// any other that an argument names alone or after `=`, to `named`.
pub(super) fn expand(
    arguments: &[String],
    root: &Utf8Path,
    named: &mut Vec<Utf8PathBuf>,
) -> Result<Vec<String>, FileError> {
    let mut expanded = Vec::new();
    for argument in arguments {
        match argument.strip_prefix('@').map(|name| root.join(name)) {
            Some(path) => {
                let words = shlex::split(&files::read_text(&path)?.replace('\r', ""));
                expanded.extend(
                    words
                        .ok_or(io::Error::other("a quote is not closed"))
                        .at(&path)?,
                );
                named.push(path);
            }
            None => expanded.push(argument.clone()),
        }
    }
    let values = expanded
        .iter()
        .filter(|argument| !argument.starts_with("-D"));
    let paths = values.filter_map(|argument| Some(root.join(argument.rsplit('=').next()?)));
    named.extend(paths.filter(|path| path.is_file()));
    Ok(expanded)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn split(line: &str) -> Vec<String> {
        line.split(' ').map(str::to_owned).collect()
    }

    #[test]
    fn host_only_flags_go_with_their_values() {
        let flags = "-O2 -fstack-protector-strong -D _FORTIFY_SOURCE=2 -DN=1 \
                     -Xclang -faligned-alloc-unavailable -I -march=odd -march=native";
        assert_eq!(for_device(&split(flags)), split("-O2 -DN=1 -I -march=odd"));
    }

    #[test]
    fn a_processor_covers_its_target_ids() {
        let covers = |scope, target: &str| {
            let view = View::Device(target.parse().unwrap());
            Scope::parse(scope).unwrap().covers(&view)
        };
        assert!(covers("gfx90a", "gfx90a:xnack-"));
        assert!(covers("amd", "amdgcnspirv"));
        assert!(!covers("gfx90a:xnack+", "gfx90a:xnack-"));
        assert!(!covers("gfx90a", "gfx908"));
        assert!(!covers("amd", "spirv64"));
        assert!(!covers("host", "spirv64"));
    }

    #[test]
    fn the_values_of_a_flag_are_found_behind_xarch_too() {
        let list = split("-I a -Xarch_gfx90a -Ib -Xclang -Ic");
        let flags = ScopedFlags::new(vec![(Scope::All, list)]);
        assert_eq!(Vec::from_iter(flags.values("-I")), ["a", "b"]);
    }
}
