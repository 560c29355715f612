//! The passes of a compiler over a source.

use std::fmt;
use std::str::FromStr;

use hipspv_format::target::{ParseTargetError, Target};

/// One of the compiler's passes over a source. The preprocessor can make each see different code.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum View {
    Device(Target),
    Host,
}

impl fmt::Display for View {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Device(target) => target.fmt(f),
            Self::Host => f.write_str("host"),
        }
    }
}

impl FromStr for View {
    type Err = ParseTargetError;

    fn from_str(name: &str) -> Result<Self, Self::Err> {
        match name {
            "host" => Ok(Self::Host),
            _ => name.parse().map(Self::Device),
        }
    }
}
