//! One kernel, and the path that every launch takes.

use std::borrow::Cow;
use std::ffi::{CStr, c_void};
use std::ptr;

use hipspv_format::target::Target;

use super::device::Device;
use super::error::{Error, Result};
use super::fault::Watch;
use super::launch::Launch;
use super::memory::Arg;
use super::stream::Stream;
use crate::driver::{DriverError, Function, Geometry, KernelLimits, refuse_after_fork};
use crate::registration::Module;
use crate::support::List;

/// A kernel of a [`Module`]. It is looked up on its first launch on each device, and never again.
pub struct Kernel {
    module: Cow<'static, Module>,
    pub(super) symbol: Cow<'static, CStr>,
    name: &'static str,
    max_threads: u32,
    max_spirv_threads: u32,
    instances: List<Instance>,
}

/// A kernel on one device.
struct Instance {
    device: Device,
    function: Box<dyn Function>,
    limits: KernelLimits,
    watch: Option<Watch>,
}

impl Kernel {
    /// The kernel `symbol` in `module`, which messages call `name`.
    pub const fn new(module: &'static Module, symbol: &'static CStr, name: &'static str) -> Self {
        Self::of(Cow::Borrowed(module), Cow::Borrowed(symbol), name)
    }

    pub(super) const fn of(
        module: Cow<'static, Module>,
        symbol: Cow<'static, CStr>,
        name: &'static str,
    ) -> Self {
        Self {
            module,
            symbol,
            name,
            max_threads: u32::MAX,
            max_spirv_threads: u32::MAX,
            instances: List::new(),
        }
    }

    /// Sets the first number of the kernel's `__launch_bounds__`.
    #[must_use]
    pub const fn max_threads(mut self, threads: u32) -> Self {
        self.max_threads = threads;
        self
    }

    /// Sets a tighter bound that holds only for SPIR-V, whose images do not record launch bounds.
    #[must_use]
    pub const fn max_spirv_threads(mut self, threads: u32) -> Self {
        self.max_spirv_threads = threads;
        self
    }

    /// Queues the kernel on `stream`.
    ///
    /// # Safety
    ///
    /// `args` must match the kernel's parameters, and the kernel must be free of undefined
    /// behaviour with them.
    #[inline]
    pub unsafe fn launch<const N: usize>(
        &self,
        stream: &Stream,
        launch: Launch,
        args: [Arg<'_>; N],
    ) -> Result<()> {
        let mut addresses = [ptr::null(); N];
        for index in 0..N {
            addresses[index] = args[index].claim(stream, self.name)?;
        }
        // SAFETY: promised by the caller; `args` holds the bytes until the call returns.
        unsafe { self.launch_raw(stream, &launch, addresses.as_ptr()) }
    }

    /// # Safety
    ///
    /// As for [`launch`](Self::launch), with the address of each argument in `args`.
    pub(crate) unsafe fn launch_raw(
        &self,
        stream: &Stream,
        launch: &Launch,
        args: *const *const c_void,
    ) -> Result<()> {
        refuse_after_fork()?;
        let instance = self.on(stream.device)?;
        let kernel = self.name;
        let geometry = match launch.check(instance.limits, stream.device.properties()) {
            Ok(geometry) => geometry,
            Err(_) if launch.is_for_no_elements() => return Ok(()),
            Err(limit) => return Err(Error::Launch { kernel, limit }),
        };
        let queued = instance.watching(stream, |fault_record| {
            let geometry = Geometry {
                fault_record,
                ..geometry
            };
            // SAFETY: promised by the caller; the stream is valid, and of the function's device.
            unsafe { instance.function.launch(stream.raw, &geometry, args) }
        });
        Ok(queued??)
    }

    /// Calls `launch`, which goes straight to a HIP runtime, and watches for its faults. If the
    /// kernel cannot be loaded, `launch` is still called, so that the runtime reports the error.
    pub(crate) fn watching<T>(&self, stream: &Stream, launch: impl FnOnce() -> T) -> Result<T> {
        match self.on(stream.device) {
            Ok(instance) => Ok(instance.watching(stream, |_| launch())?),
            Err(_) => Ok(launch()),
        }
    }

    pub(crate) fn limits(&self, device: Device) -> Result<KernelLimits> {
        Ok(self.on(device)?.limits)
    }

    #[inline]
    fn on(&self, device: Device) -> Result<&Instance> {
        match self.instances.iter().find(|i| i.device == device) {
            Some(instance) => Ok(instance),
            None => self.instantiate(device),
        }
    }

    /// Threads that race here each add an instance. Only the first is used again.
    #[cold]
    fn instantiate(&self, device: Device) -> Result<&Instance> {
        let driver = device.driver()?;
        let ((function, mut limits), watch) = device.with_loaded(&self.module, |loaded| {
            let function = loaded.program.function(&self.symbol)?;
            (loaded.pools).provide(driver, &*loaded.program, &self.symbol)?;
            Ok((function, loaded.watch))
        })?;
        let most = self
            .max_threads
            .min(device.properties().max_threads_per_block);
        limits.max_threads = limits.max_threads.min(most);
        if device.properties().target == Target::Spirv {
            limits.max_threads = limits.max_threads.min(self.max_spirv_threads);
        }
        Ok(self.instances.push(Instance {
            device,
            function,
            limits,
            watch,
        }))
    }
}

impl Instance {
    /// Calls `launch` with the index of its fault record.
    #[inline]
    fn watching<T>(
        &self,
        stream: &Stream,
        launch: impl FnOnce(usize) -> T,
    ) -> Result<T, DriverError> {
        match self.watch {
            Some(watch) => self.device.faults().launch(watch, stream.source(), launch),
            None => Ok(launch(0)),
        }
    }
}
