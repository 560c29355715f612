//! An event that is destroyed on drop.

use super::error::{Result, refuse_after_fork};
use super::handles::{RawEvent, RawStream, Timing};
use super::interface::Driver;
use crate::support::fork;

/// An event that has been recorded, and the driver that it belongs to.
pub(crate) struct OwnedEvent {
    driver: &'static dyn Driver,
    raw: RawEvent,
}

impl OwnedEvent {
    /// # Safety
    ///
    /// `stream` must be valid, and of `driver`.
    pub(crate) unsafe fn record(
        driver: &'static dyn Driver,
        stream: RawStream,
        timing: Timing,
    ) -> Result<Self> {
        // SAFETY: promised by the caller.
        let raw = unsafe { driver.record(stream, timing)? };
        Ok(Self { driver, raw })
    }

    pub(crate) fn raw(&self) -> RawEvent {
        self.raw
    }

    pub(crate) fn is_complete(&self) -> Result<bool> {
        refuse_after_fork()?;
        // SAFETY: the event is valid while `self` lives.
        unsafe { self.driver.is_complete(self.raw) }
    }

    pub(crate) fn wait(&self) -> Result<()> {
        refuse_after_fork()?;
        // SAFETY: the event is valid while `self` lives.
        unsafe { self.driver.synchronize_event(self.raw) }
    }
}

impl Drop for OwnedEvent {
    fn drop(&mut self) {
        if !fork::is_child() {
            // SAFETY: the event is ours. Runtimes keep one alive for the streams that wait for it.
            unsafe { self.driver.destroy_event(self.raw) };
        }
    }
}
