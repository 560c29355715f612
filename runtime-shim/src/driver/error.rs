//! How a driver fails. The Rust API adds the device and the module, which it knows.

use std::ffi::CStr;
use std::fmt;

use super::properties::Backend;
use crate::support::fork;

pub(crate) type Result<T, E = DriverError> = std::result::Result<T, E>;

/// Why a call to a driver failed.
#[derive(Debug)]
pub(crate) enum DriverError {
    OutOfMemory {
        bytes: u128,
    },
    /// The process was forked after the runtime had been loaded.
    Forked,
    /// One of the runtime's C functions returned `code`.
    Call {
        backend: Backend,
        call: &'static str,
        code: i32,
        message: String,
    },
}

/// Why a module, or something in it, cannot be used on a device.
pub(crate) enum LoadError {
    /// None of its images fits the device.
    NoCode,
    /// It needs `feature`, which the device of this name lacks.
    Unsupported {
        device: String,
        feature: String,
    },
    /// The driver could not compile it.
    Build {
        log: String,
    },
    /// It has no such kernel or variable, or the variable is too small.
    Symbol {
        symbol: String,
    },
    Driver(DriverError),
}

/// Fails in a forked child, which has none of the drivers' threads.
#[inline]
pub(crate) fn refuse_after_fork() -> Result<()> {
    if fork::is_child() {
        Err(DriverError::Forked)
    } else {
        Ok(())
    }
}

impl LoadError {
    pub(crate) fn lacks(symbol: &CStr) -> Self {
        let symbol = symbol.to_string_lossy().into_owned();
        Self::Symbol { symbol }
    }
}

impl From<DriverError> for LoadError {
    fn from(error: DriverError) -> Self {
        Self::Driver(error)
    }
}

impl fmt::Display for DriverError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::OutOfMemory { bytes } => write!(f, "cannot allocate {bytes} bytes"),
            Self::Forked => f.write_str(
                "a device cannot be used after `fork`; fork before the first device is opened",
            ),
            Self::Call {
                backend,
                call,
                code,
                message,
            } => write!(f, "{call} failed on {backend}: {message} ({code})"),
        }
    }
}
