//! The pinned memory that Rust has on chipStar, which must be told the direction of a copy.
//!
//! Since 1.3, chipStar takes `hipMemcpyDefault` for a copy to the host, and waits for it unless the
//! destination is pinned.

use std::sync::Mutex;

use crate::driver::hip_abi::{MEMCPY_DEFAULT, MEMCPY_DEVICE_TO_DEVICE, MEMCPY_HOST_TO_DEVICE};
use crate::support::{AddressMap, lock};

/// The size of each allocation, by its address.
#[derive(Default)]
pub(super) struct PinnedMemory(Mutex<AddressMap<usize>>);

impl PinnedMemory {
    pub(super) fn add(&self, start: *mut u8, bytes: usize) {
        lock(&self.0).insert(start.addr(), bytes);
    }

    pub(super) fn remove(&self, start: *mut u8) {
        lock(&self.0).remove(start.addr());
    }

    /// The `hipMemcpyKind` with which a copy between pinned or device memory is only queued.
    pub(super) fn queued_copy(&self, to: *const u8, from: *const u8) -> i32 {
        let allocations = lock(&self.0);
        let is_pinned = |place: *const u8| {
            let nearest = allocations.last_up_to(place.addr());
            nearest.is_some_and(|(start, bytes)| place.addr() - start < *bytes)
        };
        match (is_pinned(from), is_pinned(to)) {
            // `hipMemcpyHostToHost` would copy at once, ahead of the stream's work.
            (_, true) => MEMCPY_DEFAULT,
            (true, false) => MEMCPY_HOST_TO_DEVICE,
            (false, false) => MEMCPY_DEVICE_TO_DEVICE,
        }
    }
}
