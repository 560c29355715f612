//! Names for contents.

use std::fmt;

/// A BLAKE3 hash that stands for some contents.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Digest([u8; 32]);

impl Digest {
    pub(crate) fn of(bytes: impl AsRef<[u8]>) -> Self {
        Self(blake3::hash(bytes.as_ref()).into())
    }

    /// The digest of a list of texts, none of which holds a NUL.
    pub(crate) fn of_list<S: std::borrow::Borrow<str>>(texts: &[S]) -> Self {
        Self::of(texts.join("\0"))
    }

    /// The first 64 bits in hex, for file and symbol names.
    pub(crate) fn short(self) -> String {
        self.to_string()[..16].to_owned()
    }
}

impl fmt::Display for Digest {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (halves, _) = self.0.as_chunks();
        (halves.iter()).try_for_each(|half| write!(f, "{:032x}", u128::from_be_bytes(*half)))
    }
}
