//! A HIP runtime's library, and the ways in which ROCm and chipStar differ.

use std::ffi::{CStr, c_void};

use hipspv_format::spirv::Threads;
use hipspv_format::target::Target;

use super::ffi::{Api, SUCCESS, Status, call};
use crate::backend::library::{Library, as_function};
use crate::driver::hip_abi::{Abi, DeviceProp};
use crate::driver::{Backend, DeviceKind, Discovery, DriverError, Problem, Properties, Result};

/// A HIP runtime that has been loaded, and stays so.
pub(crate) struct Hip {
    pub(crate) api: Api,
    library: Library,
    pub(super) backend: Backend,
    /// The sort of its devices. chipStar drives only one sort at a time.
    pub(crate) kind: DeviceKind,
    /// See [`Hardware::is_limited`].
    pub(super) is_limited: bool,
    /// As `hipRuntimeGetVersion` gives it.
    version: i32,
    /// By ordinal.
    pub(super) devices: Vec<Properties>,
}

/// What is known of a runtime's devices before it starts.
#[derive(Clone, Copy)]
pub(super) struct Hardware {
    pub(super) kind: DeviceKind,
    /// Takes the place of the runtime's own count.
    pub(super) compute_units: Option<u32>,
    /// Whether the driver under chipStar lacks program-scope variables or generic pointers.
    pub(super) is_limited: bool,
}

impl Hardware {
    pub(super) const GPUS: Self = Self {
        kind: DeviceKind::Gpu,
        compute_units: None,
        is_limited: false,
    };
}

impl Hip {
    /// Starts the runtime in `library`, and notes its path and version in `report`.
    pub(super) fn start(
        backend: Backend,
        library: Library,
        hardware: Hardware,
        report: &mut Discovery,
    ) -> Result<&'static Self, Problem> {
        report.library = Some(library.path.clone());
        // Runtimes start threads and add exit handlers, so even one with no device stays loaded.
        let hip = Box::leak(Box::new(Self {
            api: Api::of(&library).map_err(|name| library.lacks(name))?,
            library,
            backend,
            kind: hardware.kind,
            is_limited: hardware.is_limited,
            version: 0,
            devices: Vec::new(),
        }));
        let no_device = |error: DriverError| Problem::NoDevice {
            reason: error.to_string(),
        };
        let (mut version, mut count) = (0, 0);
        // SAFETY: both calls store one `int`.
        unsafe {
            if call!(hip, hipRuntimeGetVersion(&mut version)).is_ok() {
                let (major, minor, patch) = (
                    version / 10_000_000,
                    version / 100_000 % 100,
                    version % 100_000,
                );
                report.version = Some(format!("HIP {major}.{minor}.{patch}"));
            }
            call!(hip, hipGetDeviceCount(&mut count)).map_err(no_device)?;
        }
        hip.version = version;
        if count == 0 {
            let reason = "it lists none".to_owned();
            return Err(Problem::NoDevice { reason });
        }
        let devices = (0..count).map(|ordinal| hip.describe(ordinal, hardware));
        hip.devices = devices.collect::<Result<_, _>>()?;
        Ok(hip)
    }

    /// The address of any of the runtime's functions, or null.
    pub(crate) fn symbol(&self, name: &CStr) -> *const c_void {
        self.library.symbol(name)
    }

    /// A function that not every runtime has.
    ///
    /// # Safety
    ///
    /// `F` must be the type of a pointer to it.
    pub(crate) unsafe fn function<F: Copy>(&self, name: &CStr) -> Option<F> {
        // SAFETY: promised by the caller.
        unsafe { as_function(self.symbol(name)) }
    }

    /// chipStar itself asks a GPU's driver for warps.
    pub(super) fn threads(&self) -> Threads {
        match self.kind {
            DeviceKind::Cpu => Threads::InTurn,
            _ => Threads::InWarps,
        }
    }

    /// The dynamic shared memory to ask for. OpenCL under chipStar refuses a size of zero.
    #[inline]
    pub(crate) fn shared_memory_for(&self, bytes: usize) -> usize {
        bytes.max(usize::from(self.backend == Backend::ChipStar))
    }

    /// Whether `hipStreamWaitEvent` can be used. In chipStar 1.2.1 it starts to capture the stream
    /// into a graph that does not exist, so there it is the host that must wait.
    pub(crate) fn can_queue_waits(&self) -> bool {
        self.backend != Backend::ChipStar
    }

    /// Whether `hipStreamQuery` notices that work has ended. In chipStar 1.2.1 it never does.
    pub(crate) fn can_query_streams(&self) -> bool {
        self.backend != Backend::ChipStar
    }

    /// Whether a launch on a stream that has been destroyed aborts, as it does before ROCm 6.4.
    #[inline]
    pub(crate) fn aborts_on_stale_streams(&self) -> bool {
        self.is_rocm_before_6_4()
    }

    /// Before 6.4, ROCm loads neither generic code nor `amdgcnspirv`.
    pub(super) fn can_load(&self, code: &Target) -> bool {
        let is_recent = match code {
            Target::Amd(amd) => amd.is_generic(),
            Target::AmdSpirv => true,
            Target::Spirv => false,
        };
        !(is_recent && self.is_rocm_before_6_4())
    }

    #[inline]
    fn is_rocm_before_6_4(&self) -> bool {
        self.backend == Backend::Rocm && self.version < 60_400_000
    }

    /// The calling thread's current device.
    pub(crate) fn current_ordinal(&self) -> Result<i32> {
        let mut ordinal = 0;
        if self.devices.len() > 1 {
            // SAFETY: the call stores one `int`.
            unsafe { call!(self, hipGetDevice(&mut ordinal))? };
        }
        Ok(ordinal)
    }

    fn describe(&self, ordinal: i32, hardware: Hardware) -> Result<Properties, Problem> {
        type Query = unsafe extern "C" fn(*mut u8, i32) -> Status;
        // SAFETY: the function of this name has this type.
        let query_for = |abi: Abi| Some((abi, unsafe { self.function::<Query>(abi.function())? }));
        let found = Abi::ALL.into_iter().find_map(query_for);
        let (abi, query) = found.ok_or_else(|| self.library.lacks(Abi::Hip6.function()))?;
        let no_device = |reason: String| Problem::NoDevice { reason };

        let mut prop = DeviceProp::zeroed(abi);
        // SAFETY: there is room for this layout.
        let status = unsafe { query(prop.as_mut_ptr(), ordinal) };
        self.check("hipGetDeviceProperties", status)
            .map_err(|error| no_device(error.to_string()))?;
        let target = match self.backend {
            Backend::Rocm => prop.architecture().parse().map(Target::Amd),
            _ => Ok(Target::Spirv),
        };
        let target = target.map_err(|error| no_device(error.to_string()))?;
        let mut properties = prop.properties(self.backend, self.kind, target);
        properties.compute_units = hardware.compute_units.unwrap_or(properties.compute_units);
        Ok(properties)
    }

    #[inline]
    pub(super) fn check(&self, call: &'static str, status: Status) -> Result<()> {
        match status {
            SUCCESS => Ok(()),
            _ => Err(self.error(call, status)),
        }
    }

    #[cold]
    fn error(&self, call: &'static str, code: Status) -> DriverError {
        // SAFETY: the runtime returns a static string for any code.
        let message = unsafe { CStr::from_ptr((self.api.hipGetErrorString)(code)) };
        DriverError::Call {
            backend: self.backend,
            call,
            code,
            message: message.to_string_lossy().into_owned(),
        }
    }
}
