//! Names for contents.

use std::fmt;

/// A hash that stands for some contents.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Digest(blake3::Hash);

impl Digest {
    pub(crate) fn of(bytes: impl AsRef<[u8]>) -> Self {
        Self(blake3::hash(bytes.as_ref()))
    }

    /// The digest of a list of texts, none of which holds a NUL.
    pub(crate) fn of_list<S: std::borrow::Borrow<str>>(texts: &[S]) -> Self {
        Self::of(texts.join("\0"))
    }

    /// The first 64 bits in hex, for file and symbol names.
    pub(crate) fn short(self) -> String {
        self.0.to_hex()[..16].to_owned()
    }
}

impl fmt::Display for Digest {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}
