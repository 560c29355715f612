//! Compiles HIP kernels in a build script, and generates typed Rust bindings for them.
//!
//! ```no_run
//! // build.rs
//! hipspv_build::Build::new()
//!     .file("kernels/saxpy.hip")
//!     .targets(["spirv64", "gfx1100"])
//!     .compile("kernels");
//! ```
//!
//! The crate then has `mod kernels { hipspv::include_kernels!("kernels"); }`, and calls each
//! kernel as a function. Start at [`Build`].

mod bindings;
mod builder;
mod cache;
mod cargo;
mod depfile;
mod digest;
mod engine;
mod env;
mod error;
mod exec;
mod files;
mod headers;
mod host;
mod includes;
mod interface;
mod lower;
mod plan;
mod prebuilt;
mod settings;
mod toolchain;
pub mod tooling;

pub use self::builder::Build;
pub use self::engine::DeviceLibraryError;
pub use self::error::Error;
pub use self::exec::{StepError, StepFailure};
pub use self::files::FileError;
pub use self::host::Error as HostError;
pub use self::prebuilt::{Mismatch, PrebuiltError};
pub use self::settings::{Runtime, SdkChoice, SettingsError, TargetError};
pub use self::toolchain::{Part, Tool, ToolchainError};

/// Where this crate was built from, for the dependencies that `cargo hipspv new` writes.
#[doc(hidden)]
pub const SOURCE_FOLDER: &str = env!("CARGO_MANIFEST_DIR");
