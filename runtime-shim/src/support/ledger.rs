//! A list of things by their handles, each with its owner, that any thread can use.

use std::sync::Mutex;

use super::address_map::AddressMap;
use super::sync::lock;

pub(crate) struct Ledger<Owner, T>(Mutex<AddressMap<(Owner, T)>>);

impl<Owner: Copy + PartialEq, T: Clone> Ledger<Owner, T> {
    pub(crate) const fn new() -> Self {
        Self(Mutex::new(AddressMap::new()))
    }

    pub(crate) fn insert(&self, handle: usize, owner: Owner, thing: T) {
        lock(&self.0).insert(handle, (owner, thing));
    }

    pub(crate) fn get(&self, handle: usize) -> Option<(Owner, T)> {
        lock(&self.0).get(handle).cloned()
    }

    /// The thing with the highest handle that is not above `limit`.
    pub(crate) fn last_up_to(&self, limit: usize) -> Option<(usize, Owner, T)> {
        let things = lock(&self.0);
        let (handle, (owner, thing)) = things.last_up_to(limit)?;
        Some((*handle, *owner, thing.clone()))
    }

    pub(crate) fn remove(&self, handle: usize) -> Option<(Owner, T)> {
        lock(&self.0).remove(handle)
    }

    /// The handles of the things that `owner` has.
    pub(crate) fn handles_on(&self, owner: Owner) -> Vec<usize> {
        let mut handles = Vec::new();
        for &(handle, (its_owner, _)) in lock(&self.0).entries() {
            if its_owner == owner {
                handles.push(handle);
            }
        }
        handles
    }
}
