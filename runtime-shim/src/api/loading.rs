//! Loads a module on its first use, and unloads one that is owned.

use super::device::Device;
use super::error::{Error, Result};
use super::programs::Loaded;
use crate::driver::LoadError;
use crate::registration::Module;

impl Device {
    /// Loads `module` unless that has been done, and calls `action` with it.
    pub(crate) fn with_loaded<T>(
        self,
        module: &Module,
        action: impl FnOnce(&Loaded) -> Result<T, LoadError>,
    ) -> Result<T> {
        let (driver, slot) = (self.driver()?, self.programs().slot(module));
        let outcome = slot
            .get_or_try(|| Loaded::new(driver, module))
            .and_then(action);
        outcome.map_err(|error| Error::of_loading(error, module, self))
    }

    /// Waits for the device if `module` is loaded on it, and frees all that the module has there.
    ///
    /// # Safety
    ///
    /// The module must never be used again.
    pub(super) unsafe fn unload(self, module: &Module) -> Result<()> {
        let (driver, slot) = (self.driver()?, self.programs().slot(module));
        if let Some(loaded) = slot.get() {
            driver.synchronize()?;
            if let Some(watch) = loaded.watch {
                self.faults().retire(watch)?;
            }
            // SAFETY: promised by the caller.
            unsafe { loaded.pools.free(driver)? };
        }
        self.programs().remove(module);
        Ok(())
    }
}
