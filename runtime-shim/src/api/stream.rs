//! Streams: queues of work that run in order.

use std::ffi::c_void;
use std::fmt;

use super::device::Device;
use super::error::{Error, Result};
use super::event::Event;
use super::fault::{HostThread, Scope, Source};
use super::lanes::LaneSet;
use crate::driver::{DriverError, NullStreamOrder, RawStream, Timing};

/// A queue of launches and copies on one device, which run in order.
///
/// Streams run side by side, except that work on a [`Buffer`](crate::Buffer) waits for what
/// other streams were doing to it. Dropping a stream waits for its work.
///
/// ```
/// let device = hipspv::Device::open()?;
/// let (first, second) = (device.stream()?, device.stream()?);
/// let mut numbers = first.zeros::<u32>(4)?;
/// first.fill(&mut numbers, 7)?;
/// assert_eq!(second.download(&numbers)?, [7; 4]);
/// # Ok::<(), hipspv::Error>(())
/// ```
pub struct Stream {
    pub(crate) device: Device,
    pub(crate) raw: RawStream,
    pub(crate) lane: LaneSet,
    pub(crate) order: NullStreamOrder,
    origin: Origin,
}

enum Origin {
    Owned,
    Borrowed,
    /// It belongs to host code, and is wrapped for the length of one call.
    HostCode,
}

impl Device {
    /// Makes a new stream.
    pub fn stream(self) -> Result<Stream> {
        let raw = self.driver()?.create_stream(NullStreamOrder::Ordered)?;
        Ok(Stream::enter(self, raw, Origin::Owned))
    }
}

impl Stream {
    /// Borrows a `hipStream_t` from host code or another HIP library. Null is the null stream.
    ///
    /// # Safety
    ///
    /// `raw` must be a stream of `device`, and stay valid until the result is dropped. The result
    /// must be dropped, not leaked, before the stream is destroyed.
    pub unsafe fn from_raw(device: Device, raw: *mut c_void) -> Self {
        Self::enter(device, RawStream(raw), Origin::Borrowed)
    }

    /// # Safety
    ///
    /// `raw` must be a stream of `device` for as long as the result lives.
    pub(crate) unsafe fn of_host_code(
        device: Device,
        raw: RawStream,
        order: NullStreamOrder,
    ) -> Self {
        Self {
            device,
            raw,
            lane: LaneSet::HOST,
            order,
            origin: Origin::HostCode,
        }
    }

    fn enter(device: Device, raw: RawStream, origin: Origin) -> Self {
        let mut stream = Self {
            device,
            raw,
            lane: LaneSet::NONE,
            order: NullStreamOrder::Ordered,
            origin,
        };
        stream.lane = device.lanes().enter(stream.source());
        stream
    }

    /// This stream, as the source of launches.
    #[inline]
    pub(crate) fn source(&self) -> Source {
        Source {
            stream: self.raw,
            order: self.order,
            host_thread: matches!(self.origin, Origin::HostCode).then(HostThread::current),
        }
    }

    /// The `hipStream_t` to give to host code, or on ROCm and chipStar to any HIP library.
    pub fn as_raw(&self) -> *mut c_void {
        self.raw.0
    }

    /// The device that this stream runs on.
    pub fn device(&self) -> Device {
        self.device
    }

    /// Waits for everything that has been queued, and for the kernels' `printf` output.
    ///
    /// # Errors
    ///
    /// [`Error::Fault`] if one of its kernels asserted or aborted, or one that it waited for.
    pub fn synchronize(&self) -> Result<()> {
        // SAFETY: the stream is valid while `self` lives.
        self.drain(|| unsafe { self.device.driver()?.synchronize_stream(self.raw) })
    }

    /// Marks the point that the queue has got to.
    pub fn record(&self) -> Result<Event> {
        self.mark(Timing::On)
    }

    pub(crate) fn mark(&self, timing: Timing) -> Result<Event> {
        // SAFETY: the stream is valid while `self` lives.
        unsafe { Event::record(self.device, self.source(), timing) }
    }

    /// Holds back later work on this stream until `event` has happened. For an event of another
    /// device, it is the calling thread that waits.
    pub fn wait(&self, event: &Event) -> Result<()> {
        if event.device != self.device {
            return event.synchronize();
        }
        let driver = self.device.driver()?;
        self.device.faults().inherit(self.source(), event.point);
        // SAFETY: the stream and the event are valid, and of this device.
        unsafe { driver.wait(self.raw, event.owned.raw())? };
        Ok(())
    }

    /// Calls `wait`, which must wait for all the work in this stream, and then looks for faults.
    pub(crate) fn drain(&self, wait: impl FnOnce() -> Result<(), DriverError>) -> Result<()> {
        self.device.wait_for(Scope::Stream(self.source()), wait)
    }

    /// Holds back later work until what has been queued in `lanes` is done.
    pub(crate) fn follow(&self, lanes: LaneSet) -> Result<()> {
        let others = lanes & !self.lane.private();
        let events = Event::after_lanes(self.device, others)?;
        events.iter().try_for_each(|event| self.wait(event))
    }
}

impl Drop for Stream {
    fn drop(&mut self) {
        if matches!(self.origin, Origin::HostCode) {
            return;
        }
        let Ok(driver) = self.device.driver() else {
            return;
        };
        if let Err(Error::Fault(fault)) = self.synchronize() {
            eprintln!("hipspv: {fault}");
        }
        self.device.lanes().leave(self.lane, self.raw);
        if matches!(self.origin, Origin::Owned) {
            // SAFETY: the stream is ours, and nothing refers to it now that it has left its lane.
            unsafe { driver.destroy_stream(self.raw) };
        }
    }
}

impl fmt::Debug for Stream {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Stream({:p} on {})", self.raw.0, self.device)
    }
}
