//! Keeps the address of a destroyed thing from being used again for a while, so that a stale
//! handle is refused and not taken for a newer thing.

use std::collections::VecDeque;

const CAPACITY: usize = 1024;

/// The things that were destroyed last.
pub(crate) struct Quarantine<T>(VecDeque<T>);

impl<T> Quarantine<T> {
    pub(crate) const fn new() -> Self {
        Self(VecDeque::new())
    }

    /// Adds `thing`. If the quarantine is full, this removes and returns the oldest.
    pub(crate) fn admit(&mut self, thing: T) -> Option<T> {
        self.0.push_back(thing);
        (self.0.len() > CAPACITY).then(|| self.0.pop_front())?
    }
}
