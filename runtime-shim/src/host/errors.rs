//! The calls that describe errors, and those that only return one.

use std::ffi::{CString, c_char};
use std::sync::OnceLock;

use super::choice::default_device;
use super::exports::exports;
use super::out::{Out, put};
use super::status::{Code, hipGetLastError, hipPeekAtLastError, run};

exports! {
    hipGetLastError() = hipExtGetLastError,
    hipPeekAtLastError(),
    hipGetErrorName(_),
    hipGetErrorString(_),
}

extern "C" fn hipGetErrorName(code: Code) -> *const c_char {
    code.name_and_meaning().0.as_ptr()
}

/// With no device, the text for that error says what was tried.
extern "C" fn hipGetErrorString(code: Code) -> *const c_char {
    static REASON: OnceLock<CString> = OnceLock::new();
    match default_device() {
        Err(error) if code == Code::NO_DEVICE => REASON
            .get_or_init(|| CString::new(error.to_string()).unwrap_or_default())
            .as_ptr(),
        _ => code.name_and_meaning().1.as_ptr(),
    }
}

/// Stands for a function with any parameters: in C, it is the caller that clears them away.
pub(super) extern "C" fn not_supported() -> Code {
    run(|| Err(Code::NOT_SUPPORTED))
}

/// Stands for any function while there is no device.
pub(super) extern "C" fn no_device() -> Code {
    run(|| Err(Code::NO_DEVICE))
}

pub(super) mod without_device {
    use super::*;

    exports! {
        hipGetDeviceCount(_),
    }

    extern "C" fn hipGetDeviceCount(count: Out<'_, i32>) -> Code {
        put(count, 0).err().unwrap_or(no_device())
    }
}
