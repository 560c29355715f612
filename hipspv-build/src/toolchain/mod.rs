//! The compilers, SDKs and tools that a build uses. With the plan, this is the only place that
//! knows how they differ.

mod bitcode;
mod chipstar;
mod clang;
mod compiler;
mod device_libraries;
mod finder;
mod locate;
mod pipeline;
mod rocm;
mod support;
mod tools;

pub use self::chipstar::ChipStar;
pub use self::clang::Clang;
pub use self::compiler::Compiler;
pub(crate) use self::compiler::Toolchain;
pub use self::device_libraries::DeviceLibraries;
pub(crate) use self::finder::Finder;
pub use self::pipeline::{
    AmdCodeObject, AmdSpirv, BuiltinSpirv, ChipStarSpirv, Emitter, Pipeline, Sdk,
};
pub use self::rocm::Rocm;
pub(crate) use self::support::Support;
