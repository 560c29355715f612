//! The [`Driver`] of an OpenCL device.

use std::mem::ManuallyDrop;
use std::ptr;

use super::context::Context;
use super::marker::Marker;
use super::memory::MemoryCalls;
use super::program::OpenClProgram;
use super::queue::{Queue, Queues, Role, raw_stream};
use super::requirements::Abilities;
use crate::backend::cl::{DeviceId, Platform};
use crate::driver::{
    Completion, DevicePtr, Driver, Emulation, HostCall, LoadError, Memory, NullStreamOrder,
    Program, Properties, RawEvent, RawStream, Region, Result, Sharing, Timing, image_for,
};
use crate::registration::Module;
use crate::support::{Lazy, exit, lock};

pub(super) struct OpenClDriver {
    platform: Platform,
    device: DeviceId,
    properties: Properties,
    calls: &'static MemoryCalls,
    abilities: Abilities,
    /// They and their context are made on the device's first use.
    queues: Lazy<&'static Queues>,
}

impl OpenClDriver {
    pub(super) fn new(platform: Platform, device: DeviceId, properties: Properties) -> Self {
        Self {
            calls: Box::leak(Box::new(MemoryCalls::new(&platform, device))),
            abilities: Abilities::of(device),
            platform,
            device,
            properties,
            queues: Lazy::new(),
        }
    }

    fn queues(&self) -> Result<&'static Queues> {
        let make = || {
            let context = Context::new(self.device, self.calls)?;
            exit::finish_work_first();
            Ok(Queues::new(context))
        };
        self.queues.get_or_try(make).copied()
    }

    /// # Safety
    ///
    /// `stream` must be valid, and of this device.
    unsafe fn queue(&self, stream: RawStream) -> Result<&Queue> {
        // SAFETY: promised by the caller.
        unsafe { self.queues()?.queue(stream) }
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
    fn properties(&self) -> &Properties {
        &self.properties
    }

    fn allocate(&self, memory: Memory, bytes: usize) -> Result<DevicePtr<u8>> {
        self.queues()?.context.allocate(memory, bytes)
    }

    unsafe fn free(&self, _: Memory, start: DevicePtr<u8>) -> Result<()> {
        let queues = self.queues()?;
        queues.context.free(start, || queues.synchronize())
    }

    unsafe fn copy(
        &self,
        stream: RawStream,
        to: *mut u8,
        from: *const u8,
        bytes: usize,
        completion: Completion,
    ) -> Result<()> {
        let queue = self.queue(stream)?;
        let enqueue = |queue, event| self.calls.copy(queue, to, from, bytes, event);
        match completion {
            Completion::Queue => queue.submit(|state| enqueue(state.handle, ptr::null_mut())),
            Completion::Wait => queue.submit_and_wait(enqueue),
        }
    }

    unsafe fn fill(&self, stream: RawStream, to: *mut u8, byte: u8, bytes: usize) -> Result<()> {
        let queue = self.queue(stream)?;
        match self.region_at(to.addr()) {
            // OpenCL fills only memory of its own.
            Some(pinned) if !pinned.is_visible_to_kernels => {
                queue.finish().map(|()| to.write_bytes(byte, bytes))
            }
            _ => queue.fill(to, byte, bytes),
        }
    }

    fn create_stream(&self, order: NullStreamOrder) -> Result<RawStream> {
        Ok(raw_stream(&self.queues()?.add_queue(Role::Other(order))?))
    }

    unsafe fn destroy_stream(&self, stream: RawStream) {
        if let Some(queues) = self.queues.get() {
            queues.remove_queue(stream);
        }
    }

    unsafe fn synchronize_stream(&self, stream: RawStream) -> Result<()> {
        self.queue(stream)?.finish()
    }

    fn synchronize(&self) -> Result<()> {
        self.queues.get().map_or(Ok(()), |queues| {
            let waited = queues.synchronize();
            queues.check_first_launches().and(waited)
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

    fn refuses(&self, module: &Module) -> bool {
        let image = image_for(module, &self.properties.target).ok().flatten();
        image.is_some_and(|image| self.abilities.refuses(image))
    }

    fn load(&'static self, module: &Module) -> Result<Box<dyn Program>, LoadError> {
        let image = image_for(module, &self.properties.target)?.ok_or(LoadError::NoCode)?;
        Ok(Box::new(OpenClProgram::load(
            self.queues()?,
            &self.platform,
            &self.abilities,
            image,
        )?))
    }

    fn emulation(&self) -> Option<&dyn Emulation> {
        Some(self)
    }
}

impl Emulation for OpenClDriver {
    fn sharing(&self) -> Sharing {
        self.calls.sharing
    }

    fn reaches_all_memory(&self) -> bool {
        self.device.reaches_all_memory()
    }

    fn region_at(&self, address: usize) -> Option<Region> {
        lock(&self.queues.get()?.context.allocations).containing(address)
    }

    fn allocated_bytes(&self) -> usize {
        let allocations = self.queues.get().map(|it| lock(&it.context.allocations));
        allocations.map_or(0, |all| all.iter().map(|region| region.bytes).sum())
    }

    fn order_of(&self, stream: RawStream) -> Option<NullStreamOrder> {
        match self.queues.get()?.role_of(stream)? {
            Role::Other(order) => Some(order),
            Role::Null => None,
        }
    }

    unsafe fn is_idle(&self, stream: RawStream) -> Result<bool> {
        // SAFETY: promised by the caller.
        unsafe { self.queue(stream)? }.is_idle()
    }

    unsafe fn call(&self, stream: RawStream, function: HostCall) -> Result<()> {
        // SAFETY: promised by the caller.
        unsafe { self.queue(stream)? }.call(function)
    }
}
