//! Compiles HIP kernels in a build script, and generates typed Rust bindings for them.
//!
//! ```no_run
//! // build.rs
//! hipspv_build::Build::new()
//!     .file("kernels/saxpy.hip")
//!     .targets(["portable", "native"])
//!     .compile("kernels");
//! ```
//!
//! The crate then has `mod kernels { hipspv::include_kernels!("kernels"); }`, and calls each
//! kernel as a function. Start at [`Build`].
//!
//! # Features
//!
//! `engine`, on by default, is all that compiles kernels. Without it this crate builds much
//! sooner, and can only use the code that `cargo hipspv prebuild` has stored in a crate.

#![cfg_attr(
    not(feature = "engine"),
    allow(
        dead_code,
        unreachable_pub,
        reason = "much is there for the engine and `tooling`"
    )
)]

mod announce;
mod builder;
mod cargo;
mod digest;
mod env;
mod error;
mod files;
mod host_target;
mod json;
mod library;
mod prebuilt;
mod settings;
mod view;
mod watched;

cfg_if::cfg_if! {
    if #[cfg(feature = "engine")] {
        mod assembly;
        mod bindings;
        mod cache;
        mod depfile;
        mod engine;
        mod exec;
        mod headers;
        mod host;
        mod includes;
        mod interface;
        mod lines;
        mod lower;
        mod plan;
        mod toolchain;
        pub mod tooling;
    } else {
        #[path = "engine/absent.rs"]
        mod engine;
    }
}

pub use self::builder::Build;
pub use self::error::{
    DeviceLibraryError, Error, HostError, Part, StepError, StepFailure, Tool, ToolchainError, Unfit,
};
pub use self::files::FileError;
pub use self::prebuilt::{Mismatch, PrebuiltError};
pub use self::settings::{Runtime, SdkChoice, SettingsError, TargetError};

/// Where this crate was built from, for the dependencies that `cargo hipspv new` writes.
#[doc(hidden)]
pub const SOURCE_FOLDER: &str = env!("CARGO_MANIFEST_DIR");
