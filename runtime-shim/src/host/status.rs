//! `hipError_t`, and each thread's last error.

use std::cell::Cell;
use std::ffi::CStr;

use crate::api::{Error, Limit};
use crate::driver::{Backend, DriverError};
use crate::support::fork;

/// A `hipError_t`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(transparent)]
pub(super) struct Code(pub(super) i32);

macro_rules! codes {
    ($($constant:ident = $number:literal, $name:literal, $meaning:literal;)*) => {
        impl Code {
            $(pub(super) const $constant: Self = Self($number);)*

            pub(super) fn name_and_meaning(self) -> (&'static CStr, &'static CStr) {
                match self {
                    $(Self::$constant => ($name, $meaning),)*
                    _ => Self::UNKNOWN.name_and_meaning(),
                }
            }
        }
    };
}

codes! {
    SUCCESS = 0, c"hipSuccess", c"no error";
    INVALID_VALUE = 1, c"hipErrorInvalidValue", c"invalid argument";
    OUT_OF_MEMORY = 2, c"hipErrorOutOfMemory", c"out of memory";
    NOT_INITIALIZED = 3, c"hipErrorNotInitialized", c"a device cannot be used after fork";
    INVALID_CONFIGURATION = 9, c"hipErrorInvalidConfiguration", c"invalid configuration argument";
    INVALID_PITCH = 12, c"hipErrorInvalidPitchValue", c"invalid pitch argument";
    INVALID_SYMBOL = 13, c"hipErrorInvalidSymbol", c"invalid device symbol";
    INVALID_DIRECTION = 21, c"hipErrorInvalidMemcpyDirection", c"invalid copy direction";
    MISSING_CONFIGURATION = 52, c"hipErrorMissingConfiguration", c"the launch has no configuration";
    INVALID_FUNCTION = 98, c"hipErrorInvalidDeviceFunction", c"invalid device function";
    NO_DEVICE = 100, c"hipErrorNoDevice", c"there is no device";
    INVALID_DEVICE = 101, c"hipErrorInvalidDevice", c"invalid device ordinal";
    INVALID_IMAGE = 200, c"hipErrorInvalidImage", c"the device cannot run this kernel's code";
    NO_BINARY = 209, c"hipErrorNoBinaryForGpu", c"the program has no code for the device";
    INVALID_HANDLE = 400, c"hipErrorInvalidHandle", c"invalid resource handle";
    NOT_READY = 600, c"hipErrorNotReady", c"device not ready";
    ASSERT = 710, c"hipErrorAssert", c"device-side assert triggered";
    ALREADY_REGISTERED = 712, c"hipErrorHostMemoryAlreadyRegistered", c"the memory is registered";
    NOT_REGISTERED = 713, c"hipErrorHostMemoryNotRegistered", c"the memory is not registered";
    COOPERATIVE_LAUNCH_TOO_LARGE = 720, c"hipErrorCooperativeLaunchTooLarge", c"too many blocks";
    NOT_SUPPORTED = 801, c"hipErrorNotSupported", c"operation not supported";
    UNKNOWN = 999, c"hipErrorUnknown", c"unknown error";
}

impl Code {
    #[inline]
    pub(super) fn into_result(self) -> Result<(), Self> {
        if self == Self::SUCCESS {
            Ok(())
        } else {
            Err(self)
        }
    }
}

thread_local! {
    static LAST_ERROR: Cell<Code> = const { Cell::new(Code::SUCCESS) };
}

/// Runs the body of a HIP call, and notes its error.
#[inline]
pub(super) fn run(body: impl FnOnce() -> Result<(), Code>) -> Code {
    if fork::is_child() {
        return fail(Code::NOT_INITIALIZED);
    }
    match body() {
        Ok(()) => Code::SUCCESS,
        Err(code) => fail(code),
    }
}

fn fail(code: Code) -> Code {
    if code != Code::NOT_READY {
        LAST_ERROR.set(code);
    }
    code
}

impl From<DriverError> for Code {
    fn from(error: DriverError) -> Self {
        Error::from(error).into()
    }
}

/// Prints the errors that a code alone would leave a mystery.
impl From<Error> for Code {
    fn from(error: Error) -> Self {
        let code = match error {
            Error::NoDevice { .. } | Error::BadChoice { .. } => return Self::NO_DEVICE,
            Error::Forked => return Self::NOT_INITIALIZED,
            Error::OutOfMemory { .. } => return Self::OUT_OF_MEMORY,
            Error::WrongDevice { .. } => return Self::INVALID_HANDLE,
            Error::LengthMismatch { .. } | Error::InvalidValue { .. } => {
                return Self::INVALID_VALUE;
            }
            Error::Launch {
                limit: Limit::SharedMemory { .. },
                ..
            } => return Self::INVALID_VALUE,
            Error::Launch { .. } => return Self::INVALID_CONFIGURATION,
            Error::Driver {
                backend: Backend::Rocm | Backend::ChipStar,
                code,
                ..
            } => return Self(code),
            Error::Driver { .. } => Self::UNKNOWN,
            Error::NoCode { .. } => Self::NO_BINARY,
            Error::Unsupported { .. } | Error::Build { .. } => Self::INVALID_IMAGE,
            Error::Symbol { .. } => Self::INVALID_SYMBOL,
            Error::Fault(_) => Self::ASSERT,
        };
        eprintln!("hipspv: {error}");
        code
    }
}

pub(super) extern "C" fn hipGetLastError() -> Code {
    LAST_ERROR.replace(Code::SUCCESS)
}

pub(super) extern "C" fn hipPeekAtLastError() -> Code {
    LAST_ERROR.get()
}
