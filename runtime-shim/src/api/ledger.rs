//! Lists what host code has created, so that `hipDeviceReset` can destroy it and leave alone what
//! Rust owns.

use std::sync::Mutex;

use super::device::Device;
use crate::driver::Memory;
use crate::support::{AddressMap, lock};

/// Host code's allocations. One that a [`Buffer`](crate::Buffer) takes over is removed.
pub(crate) static HOST_MEMORY: Ledger<Memory> = Ledger::new();

/// Things of one kind, by their handles.
pub(crate) struct Ledger<T>(Mutex<AddressMap<(Device, T)>>);

impl<T: Clone> Ledger<T> {
    pub(crate) const fn new() -> Self {
        Self(Mutex::new(AddressMap::new()))
    }

    pub(crate) fn insert(&self, handle: usize, device: Device, thing: T) {
        lock(&self.0).insert(handle, (device, thing));
    }

    pub(crate) fn get(&self, handle: usize) -> Option<(Device, T)> {
        lock(&self.0).get(handle).cloned()
    }

    /// The thing with the highest handle that is not above `limit`.
    pub(crate) fn last_up_to(&self, limit: usize) -> Option<(usize, Device, T)> {
        let things = lock(&self.0);
        let (handle, (device, thing)) = things.last_up_to(limit)?;
        Some((*handle, *device, thing.clone()))
    }

    pub(crate) fn remove(&self, handle: usize) -> Option<(Device, T)> {
        lock(&self.0).remove(handle)
    }

    /// The handles of the things on `device`.
    pub(crate) fn handles_on(&self, device: Device) -> Vec<usize> {
        let mut handles = Vec::new();
        for &(handle, (owner, _)) in lock(&self.0).entries() {
            if owner == device {
                handles.push(handle);
            }
        }
        handles
    }
}
