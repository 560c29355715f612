//! What a backend finds when it looks for its runtimes.

use std::fmt;
use std::path::PathBuf;

use super::interface::Driver;
use super::properties::Backend;

/// One runtime that was tried. The Rust API shows it as a [`Runtime`](crate::Runtime).
pub(crate) struct Discovery {
    pub(crate) name: String,
    pub(crate) library: Option<PathBuf>,
    pub(crate) version: Option<String>,
    /// One for each device that can be used. Runtimes are never unloaded, so these last.
    pub(crate) drivers: Vec<&'static dyn Driver>,
    pub(crate) problems: Vec<Problem>,
}

/// Why a [`Runtime`](crate::Runtime), or one of its devices, cannot be used.
///
/// ```
/// for problem in hipspv::runtimes().iter().flat_map(|runtime| &runtime.problems) {
///     if !matches!(problem, hipspv::Problem::NotFound { .. }) {
///         eprintln!("{problem}");
///     }
/// }
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Problem {
    /// The library is in none of these places.
    NotFound {
        /// Every path and name that was tried.
        tried: Vec<PathBuf>,
    },
    /// The library is there, but cannot be loaded or lacks a function.
    Unloadable {
        /// The library.
        library: PathBuf,
        /// The system's message.
        reason: String,
    },
    /// The runtime loads, but has no device.
    NoDevice {
        /// What the runtime says.
        reason: String,
    },
    /// `/dev/kfd` is absent or cannot be opened, so ROCm could find no GPU, and was not loaded.
    NoKernelDriver,
    /// An OpenCL device does not take SPIR-V.
    NoSpirv {
        /// The device's name.
        device: String,
    },
    /// An OpenCL device has no shared virtual memory, so no device pointers.
    NoSharedVirtualMemory {
        /// The device's name.
        device: String,
    },
    /// The program is linked statically, so it cannot load any driver.
    StaticProgram,
    /// The program was built without the feature that brings this backend.
    FeatureOff,
}

impl Discovery {
    /// A report with nothing in it yet.
    pub(crate) fn new(backend: Backend) -> Self {
        let name = match backend {
            Backend::Rocm => "ROCm",
            Backend::ChipStar => "chipStar",
            Backend::OpenCl => "OpenCL",
        };
        Self {
            name: name.to_owned(),
            library: None,
            version: None,
            drivers: Vec::new(),
            problems: Vec::new(),
        }
    }

    pub(crate) fn with(mut self, problem: Problem) -> Self {
        self.problems.push(problem);
        self
    }
}

impl fmt::Display for Problem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::NotFound { tried } if tried.is_empty() => {
                f.write_str("it does not exist for this system")
            }
            Self::NotFound { tried } => {
                let tried: Vec<_> = tried.iter().map(|path| path.to_string_lossy()).collect();
                write!(f, "not found (tried {})", tried.join(", "))
            }
            Self::Unloadable { library, reason } => {
                write!(f, "cannot load {}: {reason}", library.display())
            }
            Self::NoDevice { reason } => write!(f, "no device: {reason}"),
            Self::NoKernelDriver => {
                f.write_str("/dev/kfd cannot be opened, so libamdhip64 can reach no GPU")
            }
            Self::NoSpirv { device } => write!(f, "{device} does not take SPIR-V"),
            Self::NoSharedVirtualMemory { device } => {
                write!(f, "{device} has no shared virtual memory")
            }
            Self::StaticProgram => f.write_str(
                "a statically linked program cannot load a driver; \
                 build it with `-C target-feature=-crt-static`",
            ),
            Self::FeatureOff => f.write_str(
                "hipspv was built without the feature for this backend, `hip` or `opencl`",
            ),
        }
    }
}
