//! Why a build failed. The engine's errors are here too, so that they exist without it.

mod device_library;
mod host;
mod step;
mod toolchain;

use std::fmt;

pub use self::device_library::DeviceLibraryError;
pub use self::host::HostError;
pub use self::step::{StepError, StepFailure};
pub use self::toolchain::{Part, Tool, ToolchainError, Unfit};
use crate::files::FileError;
use crate::prebuilt::PrebuiltError;
use crate::settings::{SettingsError, TargetError};

/// Why a build failed. Its `Display` form names the cause and, where there is one, the remedy.
#[derive(Debug)]
#[non_exhaustive]
pub enum Error {
    /// The builder, the manifest or a variable asks for something that makes no sense.
    Settings(SettingsError),
    /// A device target is unknown, or at odds with another.
    Target(TargetError),
    /// A compiler, tool or SDK is missing or unfit.
    Toolchain(ToolchainError),
    /// A static device library cannot be used.
    DeviceLibrary(DeviceLibraryError),
    /// Prebuilt code does not serve this build.
    Prebuilt(Box<PrebuiltError>),
    /// A step failed: most often, a source does not compile.
    Step(Box<StepError>),
    /// A file could not be read or written.
    File(FileError),
}

macro_rules! causes {
    ($($variant:ident($cause:ty)),* $(,)?) => {
        $(impl From<$cause> for Error {
            fn from(cause: $cause) -> Self {
                Self::$variant(cause.into())
            }
        })*

        impl fmt::Display for Error {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                match self {
                    $(Self::$variant(cause) => cause.fmt(f),)*
                }
            }
        }
    };
}

causes! {
    Settings(SettingsError),
    Target(TargetError),
    Toolchain(ToolchainError),
    DeviceLibrary(DeviceLibraryError),
    Prebuilt(PrebuiltError),
    Step(StepError),
    File(FileError),
}

impl std::error::Error for Error {}
