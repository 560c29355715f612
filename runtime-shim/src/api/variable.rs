//! Handles for `__device__` and `__constant__` variables.

use std::ffi::CStr;
use std::fmt;
use std::marker::PhantomData;

use bytemuck::CheckedBitPattern;

use super::device::Device;
use super::error::Result;
use super::memory::Slice;
use super::programs::Loaded;
use super::stream::Stream;
use crate::driver::DevicePtr;
use crate::registration::Module;

/// A `__device__` or `__constant__` variable. The bindings have a `static` one for each.
///
/// Each device has its own copy, which keeps its value between launches and is shared with host
/// code. Reads and writes take their turn in one stream, and do not wait for other streams.
///
/// ```
/// # use runtime_suite as kernels;
/// // __device__ int counter = 5;
/// let stream = hipspv::Device::open()?.stream()?;
/// assert_eq!(kernels::counter.read(&stream)?, 5);
/// kernels::counter.write(&stream, &6)?;
/// assert_eq!(kernels::counter.read(&stream)?, 6);
/// # Ok::<(), hipspv::Error>(())
/// ```
pub struct Variable<T> {
    module: &'static Module,
    symbol: &'static CStr,
    name: &'static str,
    value: PhantomData<fn(T) -> T>,
}

/// The handle of the device variable `symbol` in `module`, which messages call `name`.
///
/// # Safety
///
/// If the module has that symbol, it must be a variable of type `T` that may be written.
pub const unsafe fn variable<T>(
    module: &'static Module,
    symbol: &'static CStr,
    name: &'static str,
) -> Variable<T> {
    Variable {
        module,
        symbol,
        name,
        value: PhantomData,
    }
}

impl<T: Copy> Variable<T> {
    /// Where the variable is on `device`.
    pub fn device_ptr(&self, device: Device) -> Result<DevicePtr<T>> {
        let find = |loaded: &Loaded| loaded.program.variable(self.symbol, size_of::<T>());
        Ok(device.with_loaded(self.module, find)?.0.cast())
    }

    /// Waits for the work in `stream`, and returns the value.
    pub fn read(&self, stream: &Stream) -> Result<T>
    where
        T: CheckedBitPattern + 'static,
    {
        let address = self.device_ptr(stream.device)?;
        // SAFETY: a variable holds one `T`, and is never freed.
        let value = unsafe { Slice::from_raw_parts(stream.device, address, 1) };
        Ok(stream.download(value)?[0])
    }

    /// Waits for the work in `stream`, and sets the value.
    pub fn write(&self, stream: &Stream, value: &T) -> Result<()> {
        let address = self.device_ptr(stream.device)?;
        // SAFETY: a variable holds one `T`, and is never freed.
        unsafe { stream.copy_and_wait(address.as_raw(), value, 1) }
    }
}

impl<T> fmt::Debug for Variable<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Variable({} in {})", self.name, self.module.label)
    }
}
