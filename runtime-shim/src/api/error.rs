//! Everything that can go wrong at run time.

use std::fmt;

use hipspv_format::fault::Fault;
use hipspv_format::target::Target;

use super::device::Device;
use super::launch::Limit;
use super::report::Runtime;
use crate::driver::{Backend, DriverError, LoadError};
use crate::registration::Module;

/// A result whose error is an [`Error`].
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a call failed.
///
/// `Debug` writes the same message as `Display`, so that returning one from `main` reads well.
///
/// ```
/// let stream = hipspv::Device::open()?.stream()?;
/// let mut two = stream.zeros::<u8>(2)?;
/// let error = stream.upload_into(&[1, 2, 3], &mut two).unwrap_err();
/// assert!(matches!(error, hipspv::Error::LengthMismatch { source: 3, destination: 2 }));
/// # Ok::<(), hipspv::Error>(())
/// ```
#[derive(Clone)]
#[non_exhaustive]
pub enum Error {
    /// No runtime has a device that can be used.
    NoDevice {
        /// What was tried, and why each failed.
        tried: Vec<Runtime>,
    },
    /// `HIPSPV_BACKEND` or `HIPSPV_DEVICE` names nothing that exists.
    BadChoice {
        /// The variable.
        variable: &'static str,
        /// Its value.
        value: String,
        /// The values that would have been accepted.
        choices: Vec<String>,
    },
    /// The program has no code that a device can run.
    NoCode {
        /// The device. Its [`Properties::target`](crate::Properties::target) is the one to add.
        device: Device,
        /// The label of a module that lacks the code.
        module: &'static str,
        /// The targets that the module has.
        targets: Vec<Target>,
    },
    /// A module needs something that the device or its backend lacks.
    Unsupported {
        /// The device's name.
        device: String,
        /// The module's label.
        module: &'static str,
        /// What is missing.
        feature: String,
    },
    /// The driver could not compile a module.
    Build {
        /// The module's label.
        module: &'static str,
        /// The driver's message and its build log.
        log: String,
    },
    /// A module has no kernel or variable of this name, or the variable is of another size.
    Symbol {
        /// The module's label.
        module: &'static str,
        /// The mangled name.
        symbol: String,
    },
    /// A launch is beyond what the kernel or the device allows.
    Launch {
        /// The kernel's name.
        kernel: &'static str,
        /// The limit, and what was asked for.
        limit: Limit,
    },
    /// Memory or an event belongs to another device than the one that it is used on.
    WrongDevice {
        /// The kernel's name, or the operation's.
        operation: &'static str,
        /// The device that it belongs to.
        owner: Device,
        /// The device that it was used on.
        user: Device,
    },
    /// The two sides of a copy differ in length.
    LengthMismatch {
        /// Elements in the source.
        source: usize,
        /// Elements in the destination.
        destination: usize,
    },
    /// An allocation failed.
    OutOfMemory {
        /// The size that was asked for.
        bytes: u128,
    },
    /// Downloaded bytes are not a valid value of their type, such as 2 for a `bool`.
    InvalidValue {
        /// The type's name.
        type_name: &'static str,
        /// The index of the first such element.
        index: usize,
    },
    /// A kernel failed an `assert` or called `abort`.
    Fault(Fault),
    /// The process was forked after a runtime had been loaded, and no runtime survives that.
    Forked,
    /// A call into the runtime failed.
    Driver {
        /// The runtime.
        backend: Backend,
        /// The C function.
        call: &'static str,
        /// The `hipError_t` or OpenCL status.
        code: i32,
        /// The runtime's description of the status.
        message: String,
    },
}

impl Error {
    /// The error for a failure to use `source` on `device`.
    pub(super) fn of_loading(error: LoadError, source: &Module, device: Device) -> Self {
        let module = source.label;
        match error {
            LoadError::NoCode => {
                let images = source.images().unwrap_or_default();
                let targets = images.into_iter().map(|(target, _)| target).collect();
                Self::NoCode {
                    device,
                    module,
                    targets,
                }
            }
            LoadError::Unsupported { device, feature } => Self::Unsupported {
                device,
                module,
                feature,
            },
            LoadError::Build { log } => Self::Build { module, log },
            LoadError::Symbol { symbol } => Self::Symbol { module, symbol },
            LoadError::Driver(error) => error.into(),
        }
    }
}

impl From<DriverError> for Error {
    fn from(error: DriverError) -> Self {
        match error {
            DriverError::OutOfMemory { bytes } => Self::OutOfMemory { bytes },
            DriverError::Forked => Self::Forked,
            DriverError::Call {
                backend,
                call,
                code,
                message,
            } => Self::Driver {
                backend,
                call,
                code,
                message,
            },
        }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::NoDevice { tried } => {
                f.write_str("found no device to run kernels on")?;
                tried.iter().try_for_each(|r| write!(f, "\n  {r}"))?;
                f.write_str("\n`cargo hipspv setup` installs a CPU device")
            }
            Self::BadChoice {
                variable,
                value,
                choices,
            } => write!(
                f,
                "{variable}=`{value}` matches none of: {}",
                choices.join(", ")
            ),
            Self::NoCode {
                device,
                module,
                targets,
            } => {
                let targets: Vec<_> = targets.iter().map(Target::to_string).collect();
                let wanted = match &device.properties().target {
                    Target::Amd(amd) => amd.processor.clone(),
                    other => other.to_string(),
                };
                write!(f, "{module} has no code for {device}")?;
                if !targets.is_empty() {
                    write!(f, ", only for {}", targets.join(", "))?;
                }
                write!(
                    f,
                    "; add `{wanted}` to its targets, or choose another device with HIPSPV_DEVICE"
                )
            }
            Self::Unsupported {
                device,
                module,
                feature,
            } => write!(f, "{module} cannot run on {device}: it needs {feature}"),
            Self::Build { module, log } => {
                write!(f, "the driver cannot compile {module}: {}", log.trim_end())
            }
            Self::Symbol { module, symbol } => {
                write!(f, "the device code of {module} has no matching `{symbol}`")
            }
            Self::Launch { kernel, limit } => write!(f, "cannot launch `{kernel}`: {limit}"),
            Self::WrongDevice {
                operation,
                owner,
                user,
            } => write!(
                f,
                "`{operation}` runs on {user}, but an argument belongs to another device, {owner}"
            ),
            Self::LengthMismatch {
                source,
                destination,
            } => write!(f, "cannot copy {source} elements to {destination} elements"),
            &Self::OutOfMemory { bytes } => DriverError::OutOfMemory { bytes }.fmt(f),
            Self::InvalidValue { type_name, index } => {
                write!(f, "downloaded element {index} is no valid `{type_name}`")
            }
            Self::Fault(fault) => fault.fmt(f),
            Self::Forked => DriverError::Forked.fmt(f),
            Self::Driver {
                backend,
                call,
                code,
                message,
            } => write!(f, "{call} failed on {backend}: {message} ({code})"),
        }
    }
}

impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl std::error::Error for Error {}
