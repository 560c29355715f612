//! The narrow interface that every runtime sits behind, and the search for runtimes.

mod cl;
mod environment;
pub(crate) mod hip;
mod library;
#[cfg(feature = "opencl")]
pub(crate) mod opencl;
mod table;

use std::any::Any;
use std::ffi::{CStr, CString, c_void};
use std::sync::OnceLock;

use hipspv_format::spirv;

pub(crate) use self::table::c_name;
use crate::abi::Module;
use crate::launch::{Geometry, KernelLimits};
use crate::{Backend, Device, DevicePtr, Result, Runtime};

/// The alignment that every driver gives to every allocation.
pub(crate) const ALLOCATION_ALIGNMENT: usize = 128;

/// A stream as host code sees it. Null is the device's null stream.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(transparent)]
pub(crate) struct RawStream(pub(crate) *mut c_void);

impl RawStream {
    pub(crate) const NULL: Self = Self(std::ptr::null_mut());
}

/// An event that has been recorded.
#[derive(Clone, Copy, Debug)]
#[repr(transparent)]
pub(crate) struct RawEvent(pub(crate) *mut c_void);

// SAFETY: HIP and OpenCL let any thread use a stream.
unsafe impl Send for RawStream {}
// SAFETY: as above.
unsafe impl Sync for RawStream {}
// SAFETY: HIP and OpenCL let any thread use an event.
unsafe impl Send for RawEvent {}
// SAFETY: as above.
unsafe impl Sync for RawEvent {}

/// Where an allocation lives.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Memory {
    Device,
    /// The host's, for copies that do not wait.
    Pinned,
    /// Where both the host and kernels can use it.
    Managed,
}

/// Whether a stream takes turns with the null stream, as HIP's streams do by default.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum NullStreamOrder {
    Ordered,
    Independent,
}

/// Whether a call returns once its work is queued, or once the stream has done it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Completion {
    Queue,
    Wait,
}

/// Whether an event notes the time.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Timing {
    Off,
    On,
}

/// One device of a runtime, with HIP's semantics.
///
/// Each `unsafe` method needs its streams, events and memory to be valid and of this device.
/// No size is zero.
pub(crate) trait Driver: Any + Send + Sync {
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

    /// Loads `image`, which is what [`Module::image`] chose for `device`, this driver's.
    fn load(
        &'static self,
        device: Device,
        module: &Module,
        image: Option<&'static [u8]>,
    ) -> Result<Box<dyn Program>>;

    /// Takes back whatever the runtime holds of this code, which is about to be unloaded or to
    /// end. All devices are idle.
    fn unload_all(&self) {}
}

/// A module that has been loaded on a device.
pub(crate) trait Program: Send + Sync {
    fn function(&self, symbol: &CStr) -> Result<(Box<dyn Function>, KernelLimits)>;
    /// The size of a [frame](hipspv_format::frames), if the kernel needs any on this device.
    fn frame_size(&self, kernel: &CStr) -> Option<u64>;
    /// The address and size of a variable, which must have at least `bytes`.
    fn variable(&self, symbol: &CStr, bytes: usize) -> Result<(DevicePtr<u8>, usize)>;
    /// How many fault records launches can choose from: none if its kernels cannot fail.
    fn fault_records(&self) -> usize;
    /// Gives the variables their first values again, where they are, and waits for that.
    fn restart_variables(&self) -> Result<()>;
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

/// A name from a SPIR-V module, as runtimes take it.
pub(crate) fn c_string(name: &str) -> CString {
    CString::new(name).expect("names end before a zero")
}

/// The shadow kernels that give the variables of `module` their first values, in order.
fn initializers(module: &spirv::Module) -> Vec<String> {
    let variables = module.variables.iter().filter(|v| v.has_initializer);
    let of_each = variables.map(|variable| [spirv::INIT_PREFIX, &variable.name].concat());
    let of_the_rest = module.has_reset_kernel.then(|| spirv::RESET_KERNEL.into());
    of_each.chain(of_the_rest).collect()
}

/// Loads the runtimes of `backend`, once, and reports on them.
pub(crate) fn runtimes(backend: Backend) -> &'static [Runtime] {
    static FOUND: [OnceLock<Vec<Runtime>>; Backend::ALL.len()] = [const { OnceLock::new() }; _];
    FOUND[backend as usize].get_or_init(|| {
        let found = match backend {
            Backend::Rocm | Backend::ChipStar => vec![hip::discover(backend)],
            #[cfg(feature = "opencl")]
            Backend::OpenCl => opencl::discover(),
            #[cfg(not(feature = "opencl"))]
            Backend::OpenCl => vec![Runtime::new(backend).with(crate::Problem::FeatureOff)],
        };
        if found.iter().any(|runtime| !runtime.devices.is_empty()) {
            crate::fork::guard();
        }
        crate::exit::finish_work_first();
        found
    })
}
