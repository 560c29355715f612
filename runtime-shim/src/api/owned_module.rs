//! Modules that come and go while the program runs.

use std::borrow::Cow;
use std::ffi::CStr;
use std::mem;
use std::sync::Arc;

use super::device::{Device, in_use};
use super::kernel::Kernel;
use crate::registration::{Module, OwnedBundle};
use crate::support::{List, fork};

/// A fat binary from memory. Each device loads it on first use. Dropping it waits for those devices
/// and unloads it. It does not affect which device [`Device::open`] chooses.
pub struct OwnedModule {
    module: Module,
    kernels: List<Kernel>,
    bundle: Arc<OwnedBundle>,
}

impl OwnedModule {
    /// Copies `bundle`, which messages call `label`.
    ///
    /// # Safety
    ///
    /// `bundle` must be a well-formed offload bundle, as `cargo hipspv compile` writes.
    pub unsafe fn new(label: &'static str, bundle: &[u8]) -> Self {
        let bundle = Arc::new(OwnedBundle::new(bundle));
        // SAFETY: promised by the caller. The copy is padded, and lasts until it has been unloaded.
        let module = unsafe { Module::new(label, &bundle.wrapper) };
        Self {
            module,
            kernels: List::new(),
            bundle,
        }
    }

    /// The kernel `symbol`, which messages call `name`. If there is none, its launches say so.
    pub fn kernel(&self, symbol: &CStr, name: &'static str) -> &Kernel {
        let known = self.kernels.iter().find(|kernel| *kernel.symbol == *symbol);
        known.unwrap_or_else(|| {
            let (module, symbol) = (Cow::Owned(self.module), Cow::Owned(symbol.to_owned()));
            self.kernels.push(Kernel::of(module, symbol, name))
        })
    }
}

impl Drop for OwnedModule {
    fn drop(&mut self) {
        let kernels = mem::replace(&mut self.kernels, List::new());
        if fork::is_child() {
            // Dropping the kernels would call the drivers.
            return mem::forget(kernels);
        }
        // SAFETY: the module is reached only through its kernels, which are no longer borrowed.
        let unload = |device: Device| unsafe { device.unload(&self.module) }.is_ok();
        let mut drivers = in_use().flat_map(Device::driver);
        if !(in_use().all(unload) && drivers.all(|driver| driver.unload(&self.module))) {
            // A runtime may still read the bundle, and knows the module by its address.
            mem::forget(Arc::clone(&self.bundle));
        }
    }
}
