//! Reads lists of device targets, and checks them against each other and against a compiler.

use std::collections::BTreeSet;
use std::fmt;

use hipspv_format::target::{AmdTarget, ParseTargetError, Target};

use super::suggest;

/// A device target is unknown, or at odds with another.
#[derive(Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum TargetError {
    /// The text is not a target.
    Malformed {
        /// What is wrong with it.
        cause: ParseTargetError,
        /// The target that may have been meant.
        similar: Option<String>,
    },
    /// The name is that of an NVIDIA architecture.
    Cuda(String),
    /// The name is one of Intel's ahead-of-time targets.
    Intel(String),
    /// The compiler does not know the processor.
    UnknownProcessor {
        /// The processor.
        name: String,
        /// The compiler's major version.
        clang: u32,
        /// A processor that it does know, with much the same name.
        similar: Option<String>,
    },
    /// Two targets for one processor would both match a device.
    Conflict(Box<[AmdTarget; 2]>),
}

/// The targets that a list names.
#[derive(Debug, Default, PartialEq, Eq)]
pub(super) struct TargetList {
    pub(super) named: BTreeSet<Target>,
    /// Whether it has `native`.
    pub(super) native: bool,
    /// The AMD targets in `named` that only `portable` asks for.
    pub(super) from_portable: BTreeSet<Target>,
}

/// What `portable` stands for beside `spirv64`: each family of AMD's, and the compute cards.
/// Those have no family, or one that lacks some of their instructions.
const PORTABLE: [&str; 9] = [
    "gfx9-generic",
    "gfx908",
    "gfx90a",
    "gfx942",
    "gfx950",
    "gfx10-1-generic",
    "gfx10-3-generic",
    "gfx11-generic",
    "gfx12-generic",
];

const INTEL_STARTS: &[&str] = &[
    "intel", "spir64", "pvc", "dg1", "dg2", "acm", "bmg", "ats", "tgllp", "gen9", "gen1", "xe",
];

/// Reads lists separated as CMake (`;`), clang (`,`) and shells (spaces) separate them.
pub(super) fn parse_lists(lists: &[String]) -> Result<TargetList, TargetError> {
    let is_separator = |c: char| matches!(c, ';' | ',' | '"' | '\'') || c.is_whitespace();
    let mut targets = TargetList::default();
    let mut is_portable = false;
    for name in lists.iter().flat_map(|list| list.split(is_separator)) {
        match name.to_lowercase().as_str() {
            "" => {}
            "native" => targets.native = true,
            "portable" => is_portable = true,
            name => drop(targets.named.insert(parse(name)?)),
        }
    }
    check_conflicts(&targets.named)?;
    if is_portable {
        targets.add_portable()?;
    }
    Ok(targets)
}

impl TargetList {
    /// A processor that is named already keeps the features that it was given.
    fn add_portable(&mut self) -> Result<(), TargetError> {
        for name in PORTABLE {
            let is_it = |it: &Target| matches!(it, Target::Amd(amd) if amd.processor == name);
            if !self.named.iter().any(is_it) {
                self.from_portable.insert(parse(name)?);
            }
        }
        self.named.insert(Target::Spirv);
        self.named.extend(self.from_portable.iter().cloned());
        Ok(())
    }
}

/// Reads one lower-case name.
pub(super) fn parse(name: &str) -> Result<Target, TargetError> {
    let starts_with_any = |starts: &[&str]| starts.iter().any(|start| name.starts_with(start));
    // Which chipStar triple is used is for the install to say.
    if name.starts_with("spirv64") && name.ends_with("-unknown-chipstar") {
        return Ok(Target::Spirv);
    }
    name.parse().map_err(|cause| {
        if starts_with_any(&["sm_", "compute_", "nvptx", "cuda"]) {
            TargetError::Cuda(name.to_owned())
        } else if starts_with_any(INTEL_STARTS) {
            TargetError::Intel(name.to_owned())
        } else {
            let similar = suggest::nearest(name, ["spirv64", "amdgcnspirv", "native", "portable"]);
            TargetError::Malformed { cause, similar }
        }
    })
}

/// Clang's rule: of the IDs for one processor, all state a feature or none does.
fn check_conflicts(targets: &BTreeSet<Target>) -> Result<(), TargetError> {
    let stated = |amd: &AmdTarget| amd.features().map(|(_, state)| state.is_some());
    for pair in targets.iter().zip(targets.iter().skip(1)) {
        if let (Target::Amd(a), Target::Amd(b)) = pair
            && a.processor == b.processor
            && stated(a) != stated(b)
        {
            return Err(TargetError::Conflict(Box::new([a.clone(), b.clone()])));
        }
    }
    Ok(())
}

impl TargetError {
    /// The error for a processor that is not among the `known` ones of this version of clang.
    pub(crate) fn unknown_processor(name: &str, clang: u32, known: &[String]) -> Self {
        Self::UnknownProcessor {
            name: name.to_owned(),
            clang,
            similar: suggest::nearest(name, known.iter().map(String::as_str)),
        }
    }
}

impl fmt::Display for TargetError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let similar = match self {
            Self::Malformed { cause, similar } => {
                write!(f, "invalid device target: {cause}")?;
                similar
            }
            Self::UnknownProcessor {
                name,
                clang,
                similar,
            } => {
                write!(f, "clang {clang} knows no AMD processor `{name}`")?;
                similar
            }
            Self::Cuda(name) => {
                return write!(
                    f,
                    "`{name}` is a CUDA target, which hipspv does not build for; use `spirv64` \
                     for an OpenCL driver that takes SPIR-V, or `gfx…` for an AMD GPU"
                );
            }
            Self::Intel(name) => {
                return write!(
                    f,
                    "`{name}` is an Intel ahead-of-time target; use `spirv64`, which Intel's \
                     driver finishes compiling at run time"
                );
            }
            Self::Conflict(pair) => {
                let [a, b] = &**pair;
                return write!(
                    f,
                    "`{a}` and `{b}` conflict: state a feature in every target for {}, or in none",
                    a.processor
                );
            }
        };
        similar
            .iter()
            .try_for_each(|name| write!(f, "; did you mean `{name}`?"))
    }
}

impl std::error::Error for TargetError {}

#[cfg(test)]
mod tests {
    use super::*;

    fn list(text: &str) -> Result<Vec<String>, String> {
        let list = parse_lists(&[text.to_owned()]).map_err(|error| error.to_string())?;
        Ok(list.named.iter().map(Target::to_string).collect())
    }

    #[test]
    fn lists_are_read_as_other_tools_write_them() {
        assert_eq!(
            list("\"gfx90a:xnack+;gfx90a:xnack-;\" GFX1100,spirv64 gfx1100").unwrap(),
            ["spirv64", "gfx1100", "gfx90a:xnack-", "gfx90a:xnack+"]
        );
    }

    #[test]
    fn portable_gives_way_to_a_processor_that_is_named() {
        let targets = list("portable gfx90a:xnack+ gfx1100").unwrap().join(" ");
        let expected = "spirv64 gfx10-1-generic gfx10-3-generic gfx11-generic gfx1100 \
            gfx12-generic gfx9-generic gfx908 gfx90a:xnack+ gfx942 gfx950";
        assert_eq!(targets, expected);
    }

    #[test]
    fn a_feature_is_stated_always_or_never() {
        let error = list("gfx90a;gfx908;gfx90a:xnack+").unwrap_err();
        assert!(error.starts_with("`gfx90a` and `gfx90a:xnack+` conflict"));
    }

    #[test]
    fn other_vendors_names_say_what_to_use() {
        assert!(list("sm_80").unwrap_err().contains("is a CUDA target"));
        assert!(list("pvc").unwrap_err().contains("use `spirv64`"));
        assert!(list("spirv").unwrap_err().ends_with("mean `spirv64`?"));
    }
}
