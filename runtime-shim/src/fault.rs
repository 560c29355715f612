//! Brings a kernel's failed `assert` or `abort` back to the host.
//!
//! A module has one fault record for all its kernels, so a fault is owed to every stream that had
//! a launch from that module unchecked: any of them may have been the one.

use std::sync::Mutex;

use hipspv_format::fault::{self, Fault};

use crate::backend::{Completion, NullStreamOrder, Program, RawStream};
use crate::lanes::{AtomicLaneSet, LaneSet};
use crate::sync::{Lazy, List, lock};
use crate::{Device, DevicePtr, Error, Result};

/// The fault records of one device.
pub(crate) struct Faults {
    watches: List<Watch>,
    /// Reads the records without waiting behind the user's work.
    reader: Lazy<RawStream>,
}

/// The fault record of one module.
pub(crate) struct Watch {
    record: DevicePtr<u8>,
    /// The lanes with launches that have not been checked.
    unchecked: AtomicLaneSet,
    news: Mutex<News>,
}

#[derive(Default)]
struct News {
    /// The lanes that are waiting for their work in order to check it.
    checking: Vec<LaneSet>,
    /// The last fault, and the lanes that have not been told of it.
    owed: Option<(Fault, LaneSet)>,
}

impl Faults {
    pub(crate) const fn new() -> Self {
        Self {
            watches: List::new(),
            reader: Lazy::new(),
        }
    }

    /// Starts to watch `program`, if it has a fault record.
    pub(crate) fn watch(&self, program: &dyn Program) -> Result<Option<&Watch>> {
        if !program.can_fault() {
            return Ok(None);
        }
        Ok(Some(self.watches.push(Watch {
            record: program.variable(fault::VARIABLE, fault::SIZE)?.0,
            unchecked: AtomicLaneSet::default(),
            news: Mutex::default(),
        })))
    }

    /// Notes that the work in `follower` now depends on that in `lanes`.
    pub(crate) fn inherit(&self, follower: LaneSet, lanes: LaneSet) {
        let watches = self.watches.iter();
        for watch in watches.filter(|watch| watch.unchecked.get().meets(lanes)) {
            watch.launched(follower);
        }
    }

    /// Calls `wait`, then reports a fault of a kernel that was launched in `lanes`. `drained` are
    /// the lanes in which `wait` leaves no earlier work.
    pub(crate) fn after(
        &self,
        device: Device,
        lanes: LaneSet,
        drained: LaneSet,
        wait: impl FnOnce() -> Result<()>,
    ) -> Result<()> {
        crate::fork::check()?;
        // Taken before the wait, so that a launch from another thread meanwhile stays unchecked.
        let is_due = |watch: &&Watch| watch.begin_check(lanes, drained);
        let due: Vec<_> = self.watches.iter().filter(is_due).collect();
        let waited = wait();
        due.into_iter().fold(waited, |outcome, watch| {
            outcome.and(self.check(device, watch, lanes))
        })
    }

    fn check(&self, device: Device, watch: &Watch, lanes: LaneSet) -> Result<()> {
        let mut news = lock(&watch.news);
        let suspects = news.checking.iter().fold(LaneSet::NONE, |all, &l| all | l);
        if let Some(index) = news.checking.iter().position(|&l| l == lanes) {
            news.checking.swap_remove(index);
        }
        if let Some(fault) = self.take(device, watch.record)? {
            news.owed = Some((fault, suspects | watch.unchecked.get()));
        }
        match &mut news.owed {
            Some((fault, untold)) if untold.meets(lanes) => {
                *untold = *untold & !lanes;
                Err(Error::Fault(fault.clone()))
            }
            _ => Ok(()),
        }
    }

    /// Reads a record, and resets it if it is raised.
    fn take(&self, device: Device, record: DevicePtr<u8>) -> Result<Option<Fault>> {
        let driver = device.driver()?;
        let make_reader = || driver.create_stream(NullStreamOrder::Independent);
        let reader = *self.reader.get_or_try(make_reader)?;
        let copy = |to: *mut u8, from: *const u8| {
            // SAFETY: the stream is never destroyed, and both sides hold a whole record.
            unsafe { driver.copy(reader, to, from, fault::SIZE, Completion::Wait) }
        };
        let read = || {
            let mut bytes = [0; fault::SIZE];
            copy(bytes.as_mut_ptr(), record.as_raw()).map(|()| Fault::read(&bytes))
        };
        if read()?.is_none() {
            return Ok(None);
        }
        // A kernel on another stream may still be writing the record.
        driver.synchronize()?;
        let fault = read()?;
        copy(record.as_raw(), [0; fault::SIZE].as_ptr())?;
        Ok(fault)
    }
}

impl Watch {
    /// Notes a launch in `lane`, once it has been queued.
    #[inline]
    pub(crate) fn launched(&self, lane: LaneSet) {
        self.unchecked.insert(lane);
    }

    /// Whether `lanes` have a launch to check. If so, [`Faults::check`] must follow.
    fn begin_check(&self, lanes: LaneSet, drained: LaneSet) -> bool {
        if !self.unchecked.get().meets(lanes) {
            return false;
        }
        let mut news = lock(&self.news);
        self.unchecked.remove(drained);
        news.checking.push(lanes);
        true
    }
}
