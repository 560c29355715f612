//! One device's OpenCL context, and the queues in it.

use std::ptr;
use std::sync::atomic::{AtomicBool, AtomicU64};
use std::sync::{Arc, Mutex, Weak};

use super::marker::Marker;
use super::memory::Allocations;
use super::queue::Queue;
use crate::backend::cl::DeviceId;
use crate::backend::cl::api::*;
use crate::backend::{NullStreamOrder, RawStream};
use crate::quarantine::Quarantine;
use crate::sync::{Lazy, lock};
use crate::{DevicePtr, Result};

/// It is never released: kernels in `static`s refer to it.
pub(super) struct Context {
    pub(super) api: &'static Api,
    pub(super) device: DeviceId,
    pub(super) handle: Handle,
    pub(super) allocations: Mutex<Allocations>,
    /// Whether any allocation has been out of the reach of kernels.
    pub(super) has_hidden_memory: AtomicBool,
    /// How many commands the null stream has been given.
    pub(super) null_commands: AtomicU64,
    /// How many commands the streams that take turns with it have been given.
    pub(super) ordered_commands: AtomicU64,
    pub(super) placeholder: Lazy<DevicePtr<u8>>,
    queues: Mutex<Vec<Arc<Queue>>>,
    removed: Mutex<Quarantine<Weak<Queue>>>,
    null_queue: Lazy<Arc<Queue>>,
}

/// How a queue stands to the null stream.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Role {
    Null,
    Other(NullStreamOrder),
}

impl Context {
    pub(super) fn new(device: DeviceId) -> Result<&'static Self> {
        let (api, none) = (device.api, ptr::null_mut());
        // SAFETY: the list of one device is valid, and the other arguments may be null.
        let handle =
            unsafe { create!(api, clCreateContext(ptr::null(), 1, &device.id, none, none))? };
        Ok(Box::leak(Box::new(Self {
            api,
            device,
            handle,
            allocations: Mutex::default(),
            has_hidden_memory: AtomicBool::new(false),
            null_commands: AtomicU64::new(0),
            ordered_commands: AtomicU64::new(0),
            placeholder: Lazy::new(),
            queues: Mutex::default(),
            removed: Mutex::new(Quarantine::new()),
            null_queue: Lazy::new(),
        })))
    }

    pub(super) fn add_queue(&'static self, role: Role) -> Result<Arc<Queue>> {
        let queue = Arc::new(Queue::new(self, role)?);
        lock(&self.queues).push(Arc::clone(&queue));
        Ok(queue)
    }

    pub(super) fn remove_queue(&self, stream: RawStream) {
        for queue in lock(&self.queues).extract_if(.., |queue| raw_stream(queue) == stream) {
            lock(&self.removed).admit(Arc::downgrade(&queue));
        }
    }

    pub(super) fn role_of(&self, stream: RawStream) -> Option<Role> {
        let queues = lock(&self.queues);
        Some(
            queues
                .iter()
                .find(|queue| raw_stream(queue) == stream)?
                .role,
        )
    }

    /// # Safety
    ///
    /// `stream` must be null, or a queue of this context that outlives the result.
    #[inline]
    pub(super) unsafe fn queue<'a>(&'static self, stream: RawStream) -> Result<&'a Queue> {
        // SAFETY: promised by the caller.
        match unsafe { stream.0.cast::<Queue>().as_ref() } {
            Some(queue) => Ok(queue),
            None => Ok(self.null_queue.get_or_try(|| self.add_queue(Role::Null))?),
        }
    }

    /// Markers after all that the chosen queues have been given.
    pub(super) fn markers(&self, chosen: impl Fn(Role) -> bool) -> Result<Vec<Marker>> {
        let queues = lock(&self.queues).clone();
        let queues = queues.iter().filter(|queue| chosen(queue.role));
        queues
            .filter_map(|queue| queue.marker_if_busy().transpose())
            .collect()
    }

    /// Waits on markers, since `clFinish` need not return while another thread feeds the queue.
    pub(super) fn synchronize(&self) -> Result<()> {
        let waits = self
            .markers(|_| true)?
            .into_iter()
            .map(|marker| marker.wait());
        // A failure in one queue is no reason not to wait for the rest.
        waits.reduce(Result::and).unwrap_or(Ok(()))
    }

    pub(super) fn check_first_launches(&self) -> Result<()> {
        let queues = lock(&self.queues).clone();
        queues
            .iter()
            .try_for_each(|queue| queue.check_first_launches())
    }
}

/// The handle that host code knows a queue by.
pub(super) fn raw_stream(queue: &Arc<Queue>) -> RawStream {
    RawStream(Arc::as_ptr(queue).cast_mut().cast())
}
