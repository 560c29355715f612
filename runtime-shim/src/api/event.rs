//! Events: points in a stream that can be waited for and timed.

use std::ffi::c_void;
use std::fmt;
use std::time::Duration;

use super::device::Device;
use super::error::{Error, Result};
use super::fault::{Point, Scope, Source};
use super::lanes::LaneSet;
use crate::driver::{OwnedEvent, Timing};

/// A point in a stream's work, made by [`Stream::record`](crate::Stream::record).
///
/// ```
/// let stream = hipspv::Device::open()?.stream()?;
/// let start = stream.record()?;
/// let _buffer = stream.zeros::<f32>(1 << 20)?;
/// let end = stream.record()?;
/// println!("zeroing took {:?}", end.duration_since(&start)?);
/// assert!(start.is_complete()?);
/// # Ok::<(), hipspv::Error>(())
/// ```
pub struct Event {
    pub(crate) device: Device,
    pub(crate) owned: OwnedEvent,
    pub(crate) point: Point,
}

impl Event {
    /// # Safety
    ///
    /// The stream of `source` must be valid, and of `device`.
    pub(crate) unsafe fn record(device: Device, source: Source, timing: Timing) -> Result<Self> {
        // SAFETY: promised by the caller.
        let owned = unsafe { OwnedEvent::record(device.driver()?, source.stream, timing)? };
        let point = device.faults().point(source);
        Ok(Self {
            device,
            owned,
            point,
        })
    }

    /// Events for all the work that has been queued in `lanes` so far.
    pub(super) fn after_lanes(device: Device, lanes: LaneSet) -> Result<Vec<Self>> {
        // SAFETY: `each` gives streams that are valid during the call.
        let record = |source| unsafe { Self::record(device, source, Timing::Off) };
        device.lanes().each(lanes, record)
    }

    /// The `hipEvent_t` on ROCm and chipStar, and the `cl_event` on OpenCL.
    pub fn as_raw(&self) -> *mut c_void {
        self.owned.raw().0
    }

    /// Whether the work before this event is done. It does not wait.
    pub fn is_complete(&self) -> Result<bool> {
        Ok(self.owned.is_complete()?)
    }

    /// Waits for the work before this event.
    ///
    /// # Errors
    ///
    /// [`Error::Fault`] if a kernel asserted or aborted.
    pub fn synchronize(&self) -> Result<()> {
        self.device
            .wait_for(Scope::Before(self.point), || self.owned.wait())
    }

    /// Waits for both events, and gives the device's time from `earlier` to this one, or zero if
    /// this one came first.
    pub fn duration_since(&self, earlier: &Self) -> Result<Duration> {
        let seconds = self.seconds_since(earlier)?;
        Ok(Duration::try_from_secs_f64(seconds).unwrap_or_default())
    }

    pub(crate) fn seconds_since(&self, earlier: &Self) -> Result<f64> {
        if earlier.device != self.device {
            return Err(Error::WrongDevice {
                operation: "duration_since",
                owner: earlier.device,
                user: self.device,
            });
        }
        earlier.synchronize()?;
        self.synchronize()?;
        let driver = self.device.driver()?;
        // SAFETY: both events are valid, complete and of this device.
        Ok(unsafe { driver.seconds_between(earlier.owned.raw(), self.owned.raw())? })
    }
}

impl fmt::Debug for Event {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Event({:p} on {})", self.owned.raw().0, self.device)
    }
}
