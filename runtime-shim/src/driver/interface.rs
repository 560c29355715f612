//! The traits that every runtime sits behind.

use std::ffi::{CStr, c_void};

use super::error::{LoadError, Result};
use super::geometry::{Geometry, KernelLimits};
use super::handles::{
    Completion, Memory, NullStreamOrder, RawEvent, RawStream, Region, Sharing, Timing,
};
use super::pointer::DevicePtr;
use super::properties::Properties;
use crate::registration::Module;

/// A function of the host's, to run in a stream's order.
pub(crate) type HostCall = Box<dyn FnOnce() + Send>;

/// One device of a runtime, with HIP's semantics.
///
/// Each `unsafe` method needs its streams, events and memory to be valid and of this device.
/// No size is zero.
pub(crate) trait Driver: Send + Sync {
    fn properties(&self) -> &Properties;

    fn allocate(&self, memory: Memory, bytes: usize) -> Result<DevicePtr<u8>>;
    /// Waits for all the work that has been queued, and then frees the memory.
    unsafe fn free(&self, memory: Memory, start: DevicePtr<u8>) -> Result<()>;
    /// Each side is host memory or this device's.
    unsafe fn copy(
        &self,
        stream: RawStream,
        to: *mut u8,
        from: *const u8,
        bytes: usize,
        completion: Completion,
    ) -> Result<()>;
    unsafe fn fill(&self, stream: RawStream, to: *mut u8, byte: u8, bytes: usize) -> Result<()>;

    fn create_stream(&self, order: NullStreamOrder) -> Result<RawStream>;
    /// The stream must be idle.
    unsafe fn destroy_stream(&self, stream: RawStream);
    unsafe fn synchronize_stream(&self, stream: RawStream) -> Result<()>;
    fn synchronize(&self) -> Result<()>;

    unsafe fn record(&self, stream: RawStream, timing: Timing) -> Result<RawEvent>;
    unsafe fn wait(&self, stream: RawStream, event: RawEvent) -> Result<()>;
    unsafe fn is_complete(&self, event: RawEvent) -> Result<bool>;
    unsafe fn synchronize_event(&self, event: RawEvent) -> Result<()>;
    /// Both events must be timed and complete.
    unsafe fn seconds_between(&self, start: RawEvent, end: RawEvent) -> Result<f64>;
    unsafe fn destroy_event(&self, event: RawEvent);

    /// Whether the device lacks a feature that its image of `module` needs, so that another device
    /// is the better choice. Nothing is loaded or compiled to tell.
    fn refuses(&self, _module: &Module) -> bool {
        false
    }

    /// Loads the image of `module` that fits this device. The module must outlive the result.
    fn load(&'static self, module: &Module) -> Result<Box<dyn Program>, LoadError>;

    /// Takes back what the runtime holds of `module`, whose programs have been dropped on every
    /// device. It gives false if the runtime goes on using the module's bundle.
    fn unload(&self, _module: &Module) -> bool {
        true
    }

    /// Takes back whatever the runtime holds of this code, which is about to be unloaded or to
    /// end. All devices are idle.
    fn unload_all(&self) {}

    /// What the HIP API for host code is built on, or `None` if the runtime has that API itself.
    /// All the devices of one backend answer alike.
    fn emulation(&self) -> Option<&dyn Emulation>;
}

/// What host code can ask of a device and Rust cannot. A backend that implements this gets the HIP
/// API for host code.
///
/// Each `unsafe` method needs its stream to be valid and of this device.
pub(crate) trait Emulation: Sync {
    fn sharing(&self) -> Sharing;
    /// Whether kernels can use any of the host's memory.
    fn reaches_all_memory(&self) -> bool;
    /// The allocation that `address` is in. A module's variables count as allocations.
    fn region_at(&self, address: usize) -> Option<Region>;
    fn allocated_bytes(&self) -> usize;

    /// How `stream` was created, if it is a live stream of this device.
    fn order_of(&self, stream: RawStream) -> Option<NullStreamOrder>;
    unsafe fn is_idle(&self, stream: RawStream) -> Result<bool>;
    /// Has another thread call `function` when its turn in `stream` comes.
    unsafe fn call(&self, stream: RawStream, function: HostCall) -> Result<()>;
}

/// A module that has been loaded on a device. It is dropped only once its kernels have ended.
pub(crate) trait Program: Send + Sync {
    fn function(&self, symbol: &CStr) -> Result<(Box<dyn Function>, KernelLimits), LoadError>;
    /// The size of a [frame](hipspv_format::frames), if the kernel needs any on this device.
    fn frame_size(&self, kernel: &CStr) -> Option<u64>;
    /// The address and size of a variable, which must have at least `bytes`.
    fn variable(&self, symbol: &CStr, bytes: usize) -> Result<(DevicePtr<u8>, usize), LoadError>;
    /// How many fault records launches can choose from: none if its kernels cannot fail.
    fn fault_records(&self) -> usize;
    /// Gives the variables their first values again, where they are, and waits for that.
    fn restart_variables(&self) -> Result<(), LoadError>;
}

/// A kernel that has been loaded on a device.
pub(crate) trait Function: Send + Sync {
    /// `args` holds the address of each argument. At least four bytes can be read from each.
    unsafe fn launch(
        &self,
        stream: RawStream,
        geometry: &Geometry,
        args: *const *const c_void,
    ) -> Result<()>;
}
