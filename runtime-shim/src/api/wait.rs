//! Waiting for a device, and reporting what its kernels did wrong.

use super::device::{Device, in_use};
use super::error::{Error, Result};
use super::fault::Scope;
use crate::driver::DriverError;

impl Device {
    /// Waits for the work of every stream, and of host code, on this device.
    ///
    /// # Errors
    ///
    /// [`Error::Fault`] if one of its kernels asserted or aborted.
    pub fn synchronize(self) -> Result<()> {
        self.wait_for(Scope::Device, || self.driver()?.synchronize())
    }

    /// Calls `wait`, which must wait for the work in `scope`, and then reports any fault in that
    /// work.
    pub(crate) fn wait_for(
        self,
        scope: Scope,
        wait: impl FnOnce() -> Result<(), DriverError>,
    ) -> Result<()> {
        let fault = self.faults().after(scope, wait)?;
        fault.map_or(Ok(()), |fault| Err(Error::Fault(fault)))
    }
}

/// Waits for every device, and unregisters this program's modules from the runtimes. It runs at
/// exit.
pub(super) fn wind_down() {
    for device in in_use() {
        // There is no caller left to tell of a failure.
        if let Err(Error::Fault(fault)) = device.synchronize() {
            eprintln!("hipspv: {fault}");
        }
    }
    for driver in in_use().flat_map(Device::driver) {
        driver.unload_all();
    }
}
