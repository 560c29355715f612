//! The backends, each behind its own feature, and the helpers that they share. No backend knows
//! another.

mod cl;
mod discover;
#[cfg(any(feature = "hip", not(feature = "minimal")))]
pub(crate) mod hip;
mod library;
mod llvm;
#[cfg(feature = "opencl")]
mod opencl;
mod shadows;
mod table;

pub(crate) use self::discover::discover;
