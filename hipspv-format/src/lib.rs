//! What hipspv's build helper, runtime and command must agree on: device target names, the
//! offload bundle, and where things are installed.
//!
//! Programs use the `hipspv` and `hipspv-build` crates, not this one.

#![forbid(unsafe_code)]

pub mod bundle;
pub mod fault;
pub mod frames;
pub mod home;
pub mod offload_binary;
pub mod spirv;
pub mod target;

/// Where this crate was built from, for the dependencies that `cargo hipspv new` writes.
#[doc(hidden)]
pub const SOURCE_FOLDER: &str = env!("CARGO_MANIFEST_DIR");
