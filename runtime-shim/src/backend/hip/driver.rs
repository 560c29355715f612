//! The [`Driver`] of a HIP device.

use std::ptr;

use super::device::HipDevice;
use super::ffi::*;
use super::program::HipProgram;
use crate::driver::hip_abi::{
    EVENT_DISABLE_TIMING, MEM_ATTACH_GLOBAL, MEMCPY_DEFAULT, STREAM_NON_BLOCKING,
};
use crate::driver::{
    Backend, Completion, DevicePtr, Driver, DriverError, Emulation, LoadError, Memory,
    NullStreamOrder, Program, Properties, RawEvent, RawStream, Result, Timing,
};
use crate::registration::Module;

#[allow(
    unsafe_op_in_unsafe_fn,
    reason = "each method passes on handles and memory that its caller vouches for"
)]
impl Driver for HipDevice {
    fn properties(&self) -> &Properties {
        &self.hip.devices[self.ordinal]
    }

    fn allocate(&self, memory: Memory, bytes: usize) -> Result<DevicePtr<u8>> {
        let mut start = ptr::null_mut();
        // SAFETY: each call stores one pointer.
        let allocated = self.enter(|hip| unsafe {
            match memory {
                Memory::Device => call!(hip, hipMalloc(&mut start, bytes)),
                Memory::Pinned => call!(hip, hipHostMalloc(&mut start, bytes, 0)),
                Memory::Managed => {
                    call!(hip, hipMallocManaged(&mut start, bytes, MEM_ATTACH_GLOBAL))
                }
            }
        });
        match allocated {
            Ok(()) if !start.is_null() => {
                if memory == Memory::Pinned {
                    self.pinned.add(start, bytes);
                }
                Ok(DevicePtr::from_raw(start))
            }
            Ok(())
            | Err(DriverError::Call {
                code: OUT_OF_MEMORY,
                ..
            }) => Err(DriverError::OutOfMemory {
                bytes: bytes as u128,
            }),
            Err(error) => Err(error),
        }
    }

    unsafe fn free(&self, memory: Memory, start: DevicePtr<u8>) -> Result<()> {
        self.enter(|hip| {
            // Not every runtime's `hipFree` waits for every stream.
            call!(hip, hipDeviceSynchronize())?;
            match memory {
                Memory::Pinned => {
                    self.pinned.remove(start.as_raw());
                    call!(hip, hipHostFree(start.as_raw()))
                }
                Memory::Device | Memory::Managed => call!(hip, hipFree(start.as_raw())),
            }
        })
    }

    unsafe fn copy(
        &self,
        stream: RawStream,
        to: *mut u8,
        from: *const u8,
        bytes: usize,
        completion: Completion,
    ) -> Result<()> {
        let kind = match (self.hip.backend, completion) {
            (Backend::ChipStar, Completion::Queue) => self.pinned.queued_copy(to, from),
            _ => MEMCPY_DEFAULT,
        };
        self.enter(|hip| {
            call!(hip, hipMemcpyAsync(to, from, bytes, kind, stream))?;
            match completion {
                Completion::Queue => Ok(()),
                Completion::Wait => call!(hip, hipStreamSynchronize(stream)),
            }
        })
    }

    unsafe fn fill(&self, stream: RawStream, to: *mut u8, byte: u8, bytes: usize) -> Result<()> {
        self.enter(|hip| call!(hip, hipMemsetAsync(to, byte.into(), bytes, stream)))
    }

    fn create_stream(&self, order: NullStreamOrder) -> Result<RawStream> {
        let flags = match order {
            NullStreamOrder::Ordered => 0,
            NullStreamOrder::Independent => STREAM_NON_BLOCKING,
        };
        let mut stream = RawStream(ptr::null_mut());
        // SAFETY: the call stores one pointer.
        self.enter(|hip| unsafe { call!(hip, hipStreamCreateWithFlags(&mut stream, flags)) })?;
        Ok(stream)
    }

    unsafe fn destroy_stream(&self, stream: RawStream) {
        (self.hip.api.hipStreamDestroy)(stream);
    }

    unsafe fn synchronize_stream(&self, stream: RawStream) -> Result<()> {
        self.enter(|hip| call!(hip, hipStreamSynchronize(stream)))
    }

    fn synchronize(&self) -> Result<()> {
        // SAFETY: it takes no argument.
        self.enter(|hip| unsafe { call!(hip, hipDeviceSynchronize()) })
    }

    unsafe fn record(&self, stream: RawStream, timing: Timing) -> Result<RawEvent> {
        let flags = match timing {
            Timing::Off => EVENT_DISABLE_TIMING,
            Timing::On => 0,
        };
        self.enter(|hip| {
            let mut event = RawEvent(ptr::null_mut());
            call!(hip, hipEventCreateWithFlags(&mut event, flags))?;
            call!(hip, hipEventRecord(event, stream)).inspect_err(|_| self.destroy_event(event))?;
            Ok(event)
        })
    }

    unsafe fn wait(&self, stream: RawStream, event: RawEvent) -> Result<()> {
        if !self.hip.can_queue_waits() {
            return self.synchronize_event(event);
        }
        self.enter(|hip| call!(hip, hipStreamWaitEvent(stream, event, 0)))
    }

    unsafe fn is_complete(&self, event: RawEvent) -> Result<bool> {
        match (self.hip.api.hipEventQuery)(event) {
            NOT_READY => Ok(false),
            status => self.hip.check("hipEventQuery", status).map(|()| true),
        }
    }

    unsafe fn synchronize_event(&self, event: RawEvent) -> Result<()> {
        call!(self.hip, hipEventSynchronize(event))
    }

    unsafe fn seconds_between(&self, start: RawEvent, end: RawEvent) -> Result<f64> {
        let mut milliseconds = 0.0;
        call!(self.hip, hipEventElapsedTime(&mut milliseconds, start, end))?;
        Ok(f64::from(milliseconds) * 1e-3)
    }

    unsafe fn destroy_event(&self, event: RawEvent) {
        (self.hip.api.hipEventDestroy)(event);
    }

    /// The OpenCL backend fits modules to a limited driver, and chipStar does not.
    fn refuses(&self, module: &Module) -> bool {
        self.hip.is_limited || self.too_recent(module).is_some()
    }

    fn load(&'static self, module: &Module) -> Result<Box<dyn Program>, LoadError> {
        Ok(Box::new(HipProgram::new(self, module)?))
    }

    fn unload(&self, module: &Module) -> bool {
        self.registrar.withdraw(module)
    }

    fn unload_all(&self) {
        self.registrar.withdraw_all();
    }

    fn emulation(&self) -> Option<&dyn Emulation> {
        None
    }
}
