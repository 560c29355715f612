//! Events: points in a stream that can be waited for and timed.

use std::ffi::c_void;
use std::fmt;
use std::time::Duration;

use crate::backend::{RawEvent, Timing};
use crate::fault::{Point, Scope, Source};
use crate::{Device, Error, Result};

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
    pub(crate) raw: RawEvent,
    pub(crate) point: Point,
}

impl Event {
    /// # Safety
    ///
    /// The stream of `source` must be valid, and of `device`.
    pub(crate) unsafe fn record(device: Device, source: Source, timing: Timing) -> Result<Self> {
        // SAFETY: promised by the caller.
        let raw = unsafe { device.driver()?.record(source.stream, timing)? };
        let point = device.faults().point(source);
        Ok(Self { device, raw, point })
    }

    /// The `hipEvent_t` on ROCm and chipStar, and the `cl_event` on OpenCL.
    pub fn as_raw(&self) -> *mut c_void {
        self.raw.0
    }

    /// Whether the work before this event is done. It does not wait.
    pub fn is_complete(&self) -> Result<bool> {
        // SAFETY: the event is valid while `self` lives.
        unsafe { self.device.driver()?.is_complete(self.raw) }
    }

    /// Waits for the work before this event.
    ///
    /// # Errors
    ///
    /// [`Error::Fault`] if a kernel asserted or aborted.
    pub fn synchronize(&self) -> Result<()> {
        let scope = Scope::Before(self.point);
        self.device
            .faults()
            .after(self.device, scope, || self.wait())
    }

    /// Waits without looking for faults.
    pub(crate) fn wait(&self) -> Result<()> {
        // SAFETY: the event is valid while `self` lives.
        unsafe { self.device.driver()?.synchronize_event(self.raw) }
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
        // SAFETY: both events are valid, complete and of this device.
        unsafe { self.device.driver()?.seconds_between(earlier.raw, self.raw) }
    }
}

impl Drop for Event {
    fn drop(&mut self) {
        if let Ok(driver) = self.device.driver() {
            // SAFETY: the event is ours. Runtimes keep one alive for the streams that wait for it.
            unsafe { driver.destroy_event(self.raw) };
        }
    }
}

impl fmt::Debug for Event {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Event({:p} on {})", self.raw.0, self.device)
    }
}
