//! The modules that have been loaded on one device.

use std::sync::{Arc, Mutex};

use super::fault::Watch;
use super::frames::Pools;
use crate::driver::{Driver, LoadError, Program, Result};
use crate::registration::Module;
use crate::support::{Lazy, exit, lock};

/// The loaded modules, by [`Module::id`]. Each has its own lock, so that building one does not hold
/// up another.
#[derive(Default)]
pub(crate) struct Programs(Mutex<Vec<(usize, Arc<Lazy<Loaded>>)>>);

/// A module on one device.
pub(crate) struct Loaded {
    pub(crate) program: Box<dyn Program>,
    /// Present if its kernels can assert or abort.
    pub(super) watch: Option<Watch>,
    pub(super) pools: Pools,
}

impl Programs {
    /// The place of `module`, which is empty until it has been loaded.
    pub(super) fn slot(&self, module: &Module) -> Arc<Lazy<Loaded>> {
        let mut slots = lock(&self.0);
        if let Some((_, slot)) = slots.iter().find(|(id, _)| *id == module.id()) {
            return Arc::clone(slot);
        }
        let slot = Arc::new(Lazy::new());
        slots.push((module.id(), Arc::clone(&slot)));
        slot
    }

    pub(super) fn remove(&self, module: &Module) {
        lock(&self.0).retain(|(id, _)| *id != module.id());
    }

    pub(crate) fn has(&self, module: &Module) -> bool {
        self.slot(module).get().is_some()
    }
}

impl Loaded {
    pub(super) fn new(driver: &'static dyn Driver, module: &Module) -> Result<Self, LoadError> {
        let program = driver.load(module)?;
        let watch = Watch::of(&*program)?;
        exit::finish_work_first();
        Ok(Self {
            program,
            watch,
            pools: Pools::default(),
        })
    }
}
