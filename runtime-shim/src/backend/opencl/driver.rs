//! The [`Driver`] of an OpenCL device.

use std::any::Any;
use std::mem::ManuallyDrop;
use std::ptr;

use super::context::{Context, Role, raw_stream};
use super::host_calls::HostCall;
use super::marker::Marker;
use super::memory::Allocation;
use super::program::OpenClProgram;
use super::queue::Queue;
use crate::abi::Module;
use crate::backend::cl::api::*;
use crate::backend::cl::{DeviceId, Platform};
use crate::backend::{
    Completion, Driver, Memory, NullStreamOrder, Program, RawEvent, RawStream, Timing,
};
use crate::sync::{Lazy, lock};
use crate::{Device, DevicePtr, Result, exit};

pub(crate) struct OpenClDriver {
    platform: Platform,
    device: DeviceId,
    context: Lazy<&'static Context>,
}

impl OpenClDriver {
    pub(super) fn new(platform: Platform, device: DeviceId) -> Self {
        Self {
            platform,
            device,
            context: Lazy::new(),
        }
    }

    /// # Panics
    ///
    /// If `device` is of another backend.
    pub(crate) fn of(device: Device) -> &'static Self {
        let driver: &dyn Any = device.unguarded_driver();
        driver.downcast_ref().expect("an OpenCL device")
    }

    /// Whether there can be memory that both the host and kernels use.
    pub(crate) fn can_share_memory(&self) -> bool {
        self.device.can_share_memory()
    }

    /// Whether kernels can use any of the host's memory.
    pub(crate) fn reaches_all_memory(&self) -> bool {
        self.device.reaches_all_memory()
    }

    pub(crate) fn allocation_at(&self, address: usize) -> Option<Allocation> {
        lock(&self.context.get()?.allocations).containing(address)
    }

    pub(crate) fn allocated_bytes(&self) -> usize {
        let total = |context: &&Context| lock(&context.allocations).iter().map(|a| a.bytes).sum();
        self.context.get().map_or(0, total)
    }

    /// How `stream` was created, if it is one of this device's.
    pub(crate) fn order_of(&self, stream: RawStream) -> Option<NullStreamOrder> {
        match self.context.get()?.role_of(stream)? {
            Role::Other(order) => Some(order),
            Role::Null => None,
        }
    }

    /// # Safety
    ///
    /// `stream` must be valid, and of this device.
    pub(crate) unsafe fn is_idle(&self, stream: RawStream) -> Result<bool> {
        // SAFETY: promised by the caller.
        unsafe { self.queue(stream)? }.is_idle()
    }

    /// Has another thread call `function` when its turn in `stream` comes.
    ///
    /// # Safety
    ///
    /// `stream` must be valid, and of this device.
    pub(crate) unsafe fn call(&self, stream: RawStream, function: HostCall) -> Result<()> {
        // SAFETY: promised by the caller.
        unsafe { self.queue(stream)? }.call(function)
    }

    fn context(&self) -> Result<&'static Context> {
        let make = || Context::new(self.device).inspect(|_| exit::finish_work_first());
        self.context.get_or_try(make).copied()
    }

    /// # Safety
    ///
    /// `stream` must be valid, and of this device.
    unsafe fn queue(&self, stream: RawStream) -> Result<&Queue> {
        // SAFETY: promised by the caller.
        unsafe { self.context()?.queue(stream) }
    }

    /// # Safety
    ///
    /// `event` must be valid, and of this device.
    unsafe fn marker(&self, event: RawEvent) -> ManuallyDrop<Marker> {
        // SAFETY: promised by the caller.
        unsafe { Marker::from_raw(self.device.api, event) }
    }
}

#[allow(
    unsafe_op_in_unsafe_fn,
    reason = "each method passes on handles and memory that its caller vouches for"
)]
impl Driver for OpenClDriver {
    fn allocate(&self, memory: Memory, bytes: usize) -> Result<DevicePtr<u8>> {
        self.context()?.allocate(memory, bytes)
    }

    unsafe fn free(&self, _: Memory, start: DevicePtr<u8>) -> Result<()> {
        self.context()?.free(start)
    }

    unsafe fn copy(
        &self,
        stream: RawStream,
        to: *mut u8,
        from: *const u8,
        bytes: usize,
        completion: Completion,
    ) -> Result<()> {
        let (api, queue) = (self.device.api, self.queue(stream)?);
        let enqueue = |queue, event| {
            call!(
                api,
                clEnqueueSVMMemcpy(queue, 0, to, from, bytes, 0, ptr::null(), event)
            )
        };
        match completion {
            Completion::Queue => queue.submit(|state| enqueue(state.handle, ptr::null_mut())),
            Completion::Wait => queue.submit_and_wait(enqueue),
        }
    }

    unsafe fn fill(&self, stream: RawStream, to: *mut u8, byte: u8, bytes: usize) -> Result<()> {
        let queue = self.queue(stream)?;
        match self.allocation_at(to.addr()) {
            // OpenCL fills only memory of its own.
            Some(pinned) if !pinned.is_visible_to_kernels => {
                queue.finish().map(|()| to.write_bytes(byte, bytes))
            }
            _ => queue.fill(to, byte, bytes),
        }
    }

    fn create_stream(&self, order: NullStreamOrder) -> Result<RawStream> {
        Ok(raw_stream(&self.context()?.add_queue(Role::Other(order))?))
    }

    unsafe fn destroy_stream(&self, stream: RawStream) {
        if let Some(context) = self.context.get() {
            context.remove_queue(stream);
        }
    }

    unsafe fn synchronize_stream(&self, stream: RawStream) -> Result<()> {
        self.queue(stream)?.finish()
    }

    fn synchronize(&self) -> Result<()> {
        self.context.get().map_or(Ok(()), |context| {
            let waited = context.synchronize();
            context.check_first_launches().and(waited)
        })
    }

    unsafe fn record(&self, stream: RawStream, timing: Timing) -> Result<RawEvent> {
        Ok(self.queue(stream)?.record(timing)?.into_raw())
    }

    unsafe fn wait(&self, stream: RawStream, event: RawEvent) -> Result<()> {
        let marker = self.marker(event);
        self.queue(stream)?
            .submit(|state| marker.hold_back(state.handle))
    }

    unsafe fn is_complete(&self, event: RawEvent) -> Result<bool> {
        self.marker(event).is_complete()
    }

    unsafe fn synchronize_event(&self, event: RawEvent) -> Result<()> {
        self.marker(event).wait()
    }

    unsafe fn seconds_between(&self, start: RawEvent, end: RawEvent) -> Result<f64> {
        let (start, end) = (
            self.marker(start).nanoseconds()?,
            self.marker(end).nanoseconds()?,
        );
        Ok(end.wrapping_sub(start).cast_signed() as f64 * 1e-9)
    }

    unsafe fn destroy_event(&self, event: RawEvent) {
        drop(ManuallyDrop::into_inner(self.marker(event)));
    }

    fn load(
        &'static self,
        device: Device,
        module: &Module,
        image: Option<&'static [u8]>,
    ) -> Result<Box<dyn Program>> {
        let image = image.ok_or_else(|| module.no_code(device))?;
        let program = OpenClProgram::load(self.context()?, &self.platform, module, image)?;
        Ok(Box::new(program))
    }
}
