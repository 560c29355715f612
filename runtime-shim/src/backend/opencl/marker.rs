//! OpenCL's events.

use std::mem::ManuallyDrop;
use std::ptr;

use crate::backend::cl::ffi::*;
use crate::driver::{RawEvent, Result};

/// An event that is released on drop. The queues that its methods take must be live.
pub(super) struct Marker {
    api: &'static Api,
    handle: Handle,
}

impl Marker {
    /// The event that `enqueue` stores, if it succeeds.
    pub(super) fn of(
        api: &'static Api,
        enqueue: impl FnOnce(*mut Handle) -> Result<()>,
    ) -> Result<Self> {
        let mut handle = Handle::NULL;
        enqueue(&mut handle)?;
        Ok(Self { api, handle })
    }

    /// The end of what `queue` holds now. Other queues can wait for it, which takes a flush.
    pub(super) fn after(api: &'static Api, queue: Handle) -> Result<Self> {
        // SAFETY: the queue is live, and there is no wait list.
        unsafe {
            let marker = Self::of(api, |event| {
                call!(
                    api,
                    clEnqueueMarkerWithWaitList(queue, 0, ptr::null(), event)
                )
            })?;
            call!(api, clFlush(queue))?;
            Ok(marker)
        }
    }

    /// An event of `context` that happens when it is [opened](Self::open).
    pub(super) fn gate(api: &'static Api, context: Handle) -> Result<Self> {
        // SAFETY: a context is never released.
        let handle = unsafe { create!(api, clCreateUserEvent(context))? };
        Ok(Self { api, handle })
    }

    pub(super) fn open(self) {
        // SAFETY: the event is live. The driver refuses one that is no gate.
        unsafe { (self.api.clSetUserEventStatus)(self.handle, SUCCESS) };
    }

    /// # Safety
    ///
    /// `event` must be from [`into_raw`](Self::into_raw), and be dropped only once.
    pub(super) unsafe fn from_raw(api: &'static Api, event: RawEvent) -> ManuallyDrop<Self> {
        let handle = Handle(event.0);
        ManuallyDrop::new(Self { api, handle })
    }

    pub(super) fn into_raw(self) -> RawEvent {
        RawEvent(ManuallyDrop::new(self).handle.0)
    }

    /// Makes the later commands of `queue` wait for this event.
    pub(super) fn hold_back(&self, queue: Handle) -> Result<()> {
        // SAFETY: the queue and the event are live.
        unsafe {
            call!(
                self.api,
                clEnqueueBarrierWithWaitList(queue, 1, &self.handle, ptr::null_mut())
            )
        }
    }

    pub(super) fn wait(&self) -> Result<()> {
        // SAFETY: the event is live.
        unsafe { call!(self.api, clWaitForEvents(1, &self.handle)) }
    }

    pub(super) fn is_complete(&self) -> Result<bool> {
        let mut status: Status = 0;
        let (key, to) = (EVENT_COMMAND_EXECUTION_STATUS, (&raw mut status).cast());
        // SAFETY: the event is live, and the answer is a `cl_int`.
        unsafe {
            call!(
                self.api,
                clGetEventInfo(self.handle, key, 4, to, ptr::null_mut())
            )?
        };
        // The states before completion are positive, and failures negative.
        check(
            "the driver's compiling or running of a queued command",
            status.min(SUCCESS),
        )
        .map(|()| status == SUCCESS)
    }

    pub(super) fn nanoseconds(&self) -> Result<u64> {
        let mut time = 0_u64;
        let (key, to) = (PROFILING_COMMAND_END, (&raw mut time).cast());
        // SAFETY: the event is live, and the answer is a `cl_ulong`.
        unsafe {
            call!(
                self.api,
                clGetEventProfilingInfo(self.handle, key, 8, to, ptr::null_mut())
            )?
        };
        Ok(time)
    }
}

impl Drop for Marker {
    fn drop(&mut self) {
        // SAFETY: the reference is ours.
        unsafe { (self.api.clReleaseEvent)(self.handle) };
    }
}
