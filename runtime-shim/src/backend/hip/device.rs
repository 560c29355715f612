//! One device of a HIP runtime. HIP's calls act on the calling thread's current device.

use hipspv_format::target::Target;

use super::ffi::call;
use super::pinned::PinnedMemory;
use super::registrar::Registrar;
use super::runtime::Hip;
use crate::driver::{DriverError, Result, best_image};
use crate::registration::Module;

pub(crate) struct HipDevice {
    pub(crate) hip: &'static Hip,
    /// All the devices of a runtime share it.
    pub(crate) registrar: &'static Registrar,
    pub(super) ordinal: usize,
    pub(super) pinned: PinnedMemory,
}

impl HipDevice {
    /// Makes this the calling thread's device.
    pub(crate) fn make_current(&self) -> Result<()> {
        self.switch_to(self.ordinal as i32)
    }

    /// The target of this device's code in `module`, if the runtime is too old to load that.
    pub(super) fn too_recent(&self, module: &Module) -> Option<Target> {
        let images = module.images()?;
        let (code, _) = best_image(&images, &self.hip.devices[self.ordinal].target)?;
        (!self.hip.can_load(code)).then(|| code.clone())
    }

    /// Runs `action` on this device, and leaves the thread's current device as other code set it.
    #[inline]
    pub(super) fn enter<T, E: From<DriverError>>(
        &self,
        action: impl FnOnce(&Hip) -> Result<T, E>,
    ) -> Result<T, E> {
        let previous = self.hip.current_ordinal()?;
        if previous == self.ordinal as i32 {
            return action(self.hip);
        }
        self.make_current()?;
        let result = action(self.hip);
        self.switch_to(previous)?;
        result
    }

    fn switch_to(&self, ordinal: i32) -> Result<()> {
        // SAFETY: it takes no pointer.
        unsafe { call!(self.hip, hipSetDevice(ordinal)) }
    }
}
