//! What the end-to-end tests and the benchmarks share.
//!
//! Commands made here ignore the developer's HIP variables and cache, and use the built-in
//! headers unless a test says otherwise.

pub mod binary;
mod driver;
mod fixture;
mod project;
mod recording;
mod run;
mod scratch;
pub mod subcommand;
pub mod tools;

pub use self::driver::Driver;
pub use self::fixture::fixture;
pub use self::project::{Built, Project};
pub use self::recording::recording_rocm;
pub use self::run::{Printed, Run, command};
pub use self::scratch::{Crate, Folder, cargo, target_dir, workspace};
