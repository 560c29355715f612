//! Device target names, as clang's `--offload-arch` and offload bundles write them.

use std::fmt;
use std::str::FromStr;

/// Something that device code is compiled for.
///
/// Targets sort in the order that a bundle needs: chipStar takes the first entry whose ID starts
/// with `hip-spirv64`, so [`Target::Spirv`] comes before [`Target::AmdSpirv`].
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Target {
    /// `spirv64`: SPIR-V for chipStar and OpenCL drivers.
    Spirv,
    /// An AMD processor, such as `gfx1100`, `gfx11-generic` or `gfx90a:xnack-`.
    Amd(AmdTarget),
    /// `amdgcnspirv`: SPIR-V that ROCm finishes compiling at run time.
    AmdSpirv,
}

/// An AMD target ID: a processor, and the features that the code requires to be on or off.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct AmdTarget {
    /// The processor's name. Only a compiler knows whether it exists.
    pub processor: String,
    /// Whether SRAM error correction must be on or off; `None` runs with either.
    pub sramecc: Option<bool>,
    /// Whether page-fault replay must be on or off; `None` runs with either.
    pub xnack: Option<bool>,
}

/// Why a text is not a [`Target`].
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ParseTargetError {
    /// The name is none of `spirv64`, `amdgcnspirv` and `gfx…`.
    UnknownName(String),
    /// A feature is not `xnack` or `sramecc` followed by `+` or `-`.
    UnknownFeature(String),
    /// A feature is given twice.
    RepeatedFeature(String),
}

const AMD_TRIPLE: &str = "amdgcn-amd-amdhsa";

impl Target {
    /// Whether it is ROCm that runs code for this target.
    pub fn is_amd(&self) -> bool {
        match self {
            Self::Amd(_) | Self::AmdSpirv => true,
            Self::Spirv => false,
        }
    }

    /// Whether this is `other`, or an AMD target that [covers](AmdTarget::covers) it.
    pub fn covers(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Amd(ours), Self::Amd(theirs)) => ours.covers(theirs),
            _ => self == other,
        }
    }

    /// The ID of this target's entry in an offload bundle.
    pub fn bundle_id(&self) -> String {
        match self {
            Self::Spirv => "hip-spirv64----generic".to_owned(),
            Self::Amd(amd) => format!("hipv4-{AMD_TRIPLE}--{amd}"),
            Self::AmdSpirv => "hip-spirv64-amd-amdhsa--amdgcnspirv".to_owned(),
        }
    }

    /// The target of a bundle entry, ours or clang's. `None` for the host's entry and for
    /// other kinds of offloading.
    pub fn from_bundle_id(id: &str) -> Option<Self> {
        let triple = id.strip_prefix("hipv4-").or(id.strip_prefix("hip-"))?;
        if triple.ends_with("amdgcnspirv") {
            Some(Self::AmdSpirv)
        } else if triple.starts_with("spirv64") {
            Some(Self::Spirv)
        } else {
            let target_id = triple.strip_prefix(AMD_TRIPLE)?.trim_start_matches('-');
            target_id.parse().ok().map(Self::Amd)
        }
    }
}

impl AmdTarget {
    /// Whether this names a family of processors, such as `gfx11-generic`.
    pub fn is_generic(&self) -> bool {
        self.processor.ends_with("-generic")
    }

    /// Whether code for this target runs wherever code for `other` does. The processor must be the
    /// same, and `other` must set every feature that this target sets, to the same value.
    pub fn covers(&self, other: &Self) -> bool {
        self.processor == other.processor && self.features_suit(other)
    }

    /// Whether `other` sets every feature that this target sets, to the same value.
    pub fn features_suit(&self, other: &Self) -> bool {
        let mut features = self.features().into_iter().zip(other.features());
        features.all(|(ours, theirs)| ours.1.is_none() || ours == theirs)
    }

    /// Each feature's name and state, in the order of a canonical target ID.
    pub fn features(&self) -> [(&'static str, Option<bool>); 2] {
        [("sramecc", self.sramecc), ("xnack", self.xnack)]
    }
}

impl FromStr for Target {
    type Err = ParseTargetError;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        match text {
            "spirv64" => Ok(Self::Spirv),
            "amdgcnspirv" => Ok(Self::AmdSpirv),
            _ => text.parse().map(Self::Amd),
        }
    }
}

impl FromStr for AmdTarget {
    type Err = ParseTargetError;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let mut parts = text.split(':');
        let processor = parts.next().unwrap_or_default();
        let is_name = |c: char| c.is_ascii_alphanumeric() || c == '-';
        if !processor.starts_with("gfx") || !processor.chars().all(is_name) {
            return Err(ParseTargetError::UnknownName(text.to_owned()));
        }
        let mut target = Self {
            processor: processor.to_owned(),
            sramecc: None,
            xnack: None,
        };
        for feature in parts {
            let state = match feature {
                "sramecc+" | "sramecc-" => &mut target.sramecc,
                "xnack+" | "xnack-" => &mut target.xnack,
                _ => return Err(ParseTargetError::UnknownFeature(feature.to_owned())),
            };
            if state.replace(feature.ends_with('+')).is_some() {
                let name = feature.trim_end_matches(['+', '-']);
                return Err(ParseTargetError::RepeatedFeature(name.to_owned()));
            }
        }
        Ok(target)
    }
}

impl fmt::Display for Target {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Spirv => f.write_str("spirv64"),
            Self::Amd(amd) => amd.fmt(f),
            Self::AmdSpirv => f.write_str("amdgcnspirv"),
        }
    }
}

impl fmt::Display for AmdTarget {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.processor)?;
        for (name, state) in self.features() {
            if let Some(on) = state {
                write!(f, ":{name}{}", if on { '+' } else { '-' })?;
            }
        }
        Ok(())
    }
}

impl fmt::Display for ParseTargetError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::UnknownName(name) => write!(
                f,
                "`{name}` is not `spirv64`, `amdgcnspirv` or an AMD processor such as `gfx1100`"
            ),
            Self::UnknownFeature(feature) => write!(
                f,
                "`{feature}` is not one of `xnack+`, `xnack-`, `sramecc+` and `sramecc-`"
            ),
            Self::RepeatedFeature(name) => write!(f, "`{name}` is given twice"),
        }
    }
}

impl std::error::Error for ParseTargetError {}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_and_bundle_ids_round_trip() {
        for name in [
            "spirv64",
            "amdgcnspirv",
            "gfx1100",
            "gfx10-3-generic",
            "gfx90a:sramecc+:xnack-",
        ] {
            let target: Target = name.parse().unwrap();
            assert_eq!(target.to_string(), name);
            assert_eq!(Target::from_bundle_id(&target.bundle_id()), Some(target));
        }
    }

    #[test]
    fn features_take_their_canonical_order() {
        let target: Target = "gfx90a:xnack+:sramecc-".parse().unwrap();
        assert_eq!(target.to_string(), "gfx90a:sramecc-:xnack+");
    }

    #[test]
    fn malformed_names_are_refused() {
        use ParseTargetError::*;
        let error = |text: &str| text.parse::<Target>().unwrap_err();
        assert_eq!(error("sm_80"), UnknownName("sm_80".into()));
        assert_eq!(error("gfx90a:xnack"), UnknownFeature("xnack".into()));
        assert_eq!(
            error("gfx90a:xnack+:xnack-"),
            RepeatedFeature("xnack".into())
        );
    }

    #[test]
    fn the_host_entry_has_no_target() {
        assert_eq!(Target::from_bundle_id("host-x86_64-unknown-linux-"), None);
    }
}
