//! The HIP backend: ROCm's `libamdhip64` and chipStar's `libCHIP`.

pub(crate) mod api;
mod chipstar;
mod code_object;
pub(crate) mod device_prop;
mod driver;
mod first_values;
mod program;
mod registrar;
pub(super) mod rocm;

use std::ffi::{CStr, c_void};
use std::sync::Mutex;

use hipspv_format::spirv::Threads;

use self::api::{Api, Key, SUCCESS, Status, call};
use self::device_prop::{Abi, DeviceProp};
pub(crate) use self::driver::HipDriver;
use self::program::HipProgram;
use self::registrar::Registrar;
use super::Program;
use super::library::{Library, as_function};
use crate::abi::Module;
use crate::host::registry;
use crate::sync::lock;
use crate::{Backend, Device, DeviceKind, Error, Problem, Result, Runtime, Target};

/// A HIP runtime that has been loaded, and stays so.
pub(crate) struct Hip {
    pub(crate) api: Api,
    library: Library,
    backend: Backend,
    /// The sort of its devices. chipStar drives only one sort at a time.
    pub(crate) kind: DeviceKind,
    device_count: i32,
    registrar: Mutex<Registrar>,
}

/// What is known of a runtime's devices before it starts.
#[derive(Clone, Copy)]
struct Hardware {
    kind: DeviceKind,
    /// Takes the place of the runtime's own count.
    compute_units: Option<u32>,
}

impl Hardware {
    const GPUS: Self = Self {
        kind: DeviceKind::Gpu,
        compute_units: None,
    };
}

pub(super) fn discover(backend: Backend) -> Runtime {
    let mut report = Runtime::new(backend);
    let outcome = match backend {
        Backend::Rocm => {
            rocm::load().and_then(|library| start(library, Hardware::GPUS, &mut report))
        }
        _ => chipstar::load(|library, hardware| start(library, hardware, &mut report)),
    };
    report.problems.extend(outcome.err());
    report
}

/// Starts a runtime, and adds what it finds to `report`.
fn start(library: Library, hardware: Hardware, report: &mut Runtime) -> Result<(), Problem> {
    report.library = Some(library.path.clone());
    // Runtimes start threads and add exit handlers, so even one with no device is never unloaded.
    let hip = Box::leak(Box::new(Hip {
        api: Api::of(&library).map_err(|name| library.lacks(name))?,
        library,
        backend: report.backend,
        kind: hardware.kind,
        device_count: 0,
        registrar: Mutex::default(),
    }));
    let no_device = |error: Error| Problem::NoDevice {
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
    if count == 0 {
        let reason = "it lists none".to_owned();
        return Err(Problem::NoDevice { reason });
    }
    hip.device_count = count;
    let hip = &*hip;
    let devices = (0..count).map(|ordinal| hip.device(ordinal, hardware));
    report.devices = devices.collect::<Result<_, _>>()?;
    Ok(())
}

impl Hip {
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

    /// Tells the runtime of all that host code has registered in `module` so far.
    pub(crate) fn forward(&self, module: &Module) {
        lock(&self.registrar).forward(self, module);
    }

    /// Like [`forward`](Self::forward), once host code has registered everything in `module`.
    pub(crate) fn hand_over(&self, module: &Module) {
        lock(&self.registrar).complete(self, module);
    }

    /// Whether the code of `module` for `device` has a fault record.
    pub(crate) fn can_fault(&self, device: Device, module: &Module) -> bool {
        let program = HipDriver::of(device).zip(module.image(device).ok());
        program.is_some_and(|(driver, image)| {
            HipProgram::new(driver, device, module, image).fault_records() > 0
        })
    }

    /// The kernels of `module` that need a pool of frames, as host code knows them.
    pub(crate) fn kernels_with_frames(&self, module: &Module) -> Vec<Key> {
        let symbols = registry::symbols_of(module, 0).into_iter();
        let with_frames = symbols.filter(|symbol| self.frame_size(module, symbol.name).is_some());
        with_frames.map(|symbol| symbol.key).collect()
    }

    fn frame_size(&self, module: &Module, kernel: &CStr) -> Option<u64> {
        let mut registrar = lock(&self.registrar);
        let contents = registrar.forward(self, module)?.contents.as_ref()?;
        let kernel = contents.kernel(kernel.to_str().ok()?)?;
        kernel.frame_size_on(self.threads())
    }

    /// chipStar itself asks a GPU's driver for warps.
    fn threads(&self) -> Threads {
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

    /// The calling thread's current device.
    pub(crate) fn current_ordinal(&self) -> Result<i32> {
        let mut ordinal = 0;
        if self.device_count > 1 {
            // SAFETY: the call stores one `int`.
            unsafe { call!(self, hipGetDevice(&mut ordinal))? };
        }
        Ok(ordinal)
    }

    fn device(&'static self, ordinal: i32, hardware: Hardware) -> Result<Device, Problem> {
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
        Ok(Device::new(properties, HipDriver::new(self, ordinal)))
    }

    #[inline]
    fn check(&self, call: &'static str, status: Status) -> Result<()> {
        match status {
            SUCCESS => Ok(()),
            _ => Err(self.error(call, status)),
        }
    }

    #[cold]
    fn error(&self, call: &'static str, code: Status) -> Error {
        // SAFETY: the runtime returns a static string for any code.
        let message = unsafe { CStr::from_ptr((self.api.hipGetErrorString)(code)) };
        Error::Driver {
            backend: self.backend,
            call,
            code,
            message: message.to_string_lossy().into_owned(),
        }
    }
}
