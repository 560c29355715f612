//! Makes the work on an allocation run in the order that the program borrowed it, even across
//! streams.

use crate::api::device::Device;
use crate::api::error::{Error, Result};
use crate::api::event::Event;
use crate::api::lanes::{AtomicLaneSet, LaneSet};
use crate::api::stream::Stream;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Access {
    Read,
    Write,
}

/// The streams that may still be using an allocation.
#[derive(Debug, Default)]
pub(super) struct Usage {
    users: AtomicLaneSet,
    /// The users that may still be writing.
    writers: AtomicLaneSet,
    /// The users that have already been made to wait for every write.
    up_to_date: AtomicLaneSet,
}

/// The allocation that a slice is part of.
#[derive(Clone, Copy)]
pub(crate) struct Owner<'a> {
    pub(super) device: Device,
    /// `None` for memory from a raw pointer.
    pub(super) usage: Option<&'a Usage>,
    /// Whether another thread may be writing another part of the allocation at this moment.
    pub(super) is_split: bool,
}

impl Owner<'_> {
    /// Makes `stream` wait for conflicting work on other streams, and notes its access.
    #[inline]
    pub(crate) fn claim(
        &self,
        stream: &Stream,
        access: Access,
        operation: &'static str,
    ) -> Result<()> {
        if self.device != stream.device {
            return Err(Error::WrongDevice {
                operation,
                owner: self.device,
                user: stream.device,
            });
        }
        match self.usage {
            Some(usage) if !usage.allows(stream.lane, access) => {
                usage.hand_over(stream, access, self.is_split)
            }
            _ => Ok(()),
        }
    }
}

impl Usage {
    /// Whether the stream in `lane` can make this access without waiting for any other stream.
    #[inline]
    fn allows(&self, lane: LaneSet, access: Access) -> bool {
        match access {
            Access::Read => self.up_to_date.get().meets(lane),
            Access::Write => self.writers.get().meets(lane.private()) && self.users.get() == lane,
        }
    }

    fn hand_over(&self, stream: &Stream, access: Access, is_split: bool) -> Result<()> {
        let lane = stream.lane;
        stream.follow(self.conflicts(access))?;
        match (access, is_split) {
            (Access::Read, false) => {
                self.users.insert(lane);
                self.up_to_date.insert(lane.private());
            }
            (Access::Write, false) => self.reset(lane),
            // Another thread may not have queued its write to another part yet. So no stream counts
            // as up to date, and no user can be forgotten.
            (Access::Read, true) => self.users.insert(lane),
            (Access::Write, true) => {
                self.users.insert(lane);
                self.writers.insert(lane);
                self.up_to_date.set(LaneSet::NONE);
            }
        }
        Ok(())
    }

    /// Waits until the host may access the memory. A write needs it borrowed exclusively.
    pub(super) fn wait(&self, device: Device, access: Access) -> Result<()> {
        for event in Event::after_lanes(device, self.conflicts(access))? {
            event.synchronize()?;
        }
        match access {
            Access::Read => self.writers.set(LaneSet::NONE),
            Access::Write => self.reset(LaneSet::NONE),
        }
        Ok(())
    }

    fn conflicts(&self, access: Access) -> LaneSet {
        match access {
            Access::Read => self.writers.get(),
            Access::Write => self.users.get(),
        }
    }

    fn reset(&self, writer: LaneSet) {
        self.users.set(writer);
        self.writers.set(writer);
        self.up_to_date.set(writer.private());
    }
}
