//! Devices, and the modules that have been loaded on each.

use std::hash::{Hash, Hasher};
use std::sync::Once;
use std::{fmt, ptr};

use crate::abi::Module;
use crate::backend::{Driver, Program};
use crate::fault::{Faults, Scope, Watch};
use crate::frames::Pools;
use crate::lanes::Lanes;
use crate::sync::{Lazy, List};
use crate::{Properties, Result, Stream, exit, fork, selection};

static IN_USE: List<Device> = List::new();

/// Something that runs kernels: a GPU, or a CPU behind an OpenCL driver.
///
/// A `Device` is a handle that can be copied freely. Opening the same device twice gives equal
/// handles, which share buffers, streams and variables.
///
/// ```
/// let device = hipspv::Device::open()?;
/// println!("running on {device}");
/// assert!(hipspv::Device::all()?.contains(&device));
/// # Ok::<(), hipspv::Error>(())
/// ```
#[derive(Clone, Copy)]
pub struct Device(&'static State);

struct State {
    properties: Properties,
    driver: Box<dyn Driver>,
    started: Once,
    lanes: Lanes,
    faults: Faults,
    /// By [`Module::id`]. Each has its own lock, so one module's build does not hold up another.
    modules: List<(usize, Lazy<Loaded>)>,
}

/// A module on one device.
pub(crate) struct Loaded {
    pub(crate) program: Box<dyn Program>,
    /// Present if its kernels can assert or abort.
    pub(crate) watch: Option<Watch>,
    pub(crate) pools: Pools,
}

/// The devices that have been given anything to do.
pub(crate) fn in_use() -> impl Iterator<Item = Device> {
    IN_USE.iter().copied()
}

impl Device {
    /// Loads a runtime and opens the best device: a GPU if there is one, otherwise a CPU.
    ///
    /// `HIPSPV_BACKEND` (`rocm`, `chipstar` or `opencl`) limits the search to one backend.
    /// `HIPSPV_DEVICE` picks a device by its index in [`Device::all`], by kind (`gpu`, `cpu`)
    /// or by part of its name.
    ///
    /// # Errors
    ///
    /// [`Error::NoDevice`](crate::Error::NoDevice) lists what was tried.
    /// [`Error::NoCode`](crate::Error::NoCode) names the target to add when there is a GPU that
    /// the program has no code for: it does not run on the CPU unasked.
    pub fn open() -> Result<Self> {
        fork::check().and_then(|()| selection::preferred())
    }

    /// Every device of the backends that `HIPSPV_BACKEND` allows. Hardware that two runtimes
    /// drive is listed once for each.
    ///
    /// # Errors
    ///
    /// [`Error::NoDevice`](crate::Error::NoDevice) in place of an empty list.
    pub fn all() -> Result<Vec<Self>> {
        fork::check().and_then(|()| selection::all())
    }

    /// The device's name, target and limits.
    #[inline]
    pub fn properties(self) -> &'static Properties {
        &self.0.properties
    }

    /// Makes a new stream.
    pub fn stream(self) -> Result<Stream> {
        Stream::new(self)
    }

    /// Waits for the work of every stream, and of host code, on this device.
    ///
    /// # Errors
    ///
    /// [`Error::Fault`](crate::Error::Fault) if one of its kernels asserted or aborted.
    pub fn synchronize(self) -> Result<()> {
        let wait = || self.driver()?.synchronize();
        self.faults().after(self, Scope::Device, wait)
    }

    /// The number that the runtime knows this device by: what `hipSetDevice` takes on ROCm and
    /// chipStar.
    pub fn ordinal(self) -> usize {
        let runtimes = crate::backend::runtimes(self.properties().backend).iter();
        let earlier = runtimes.flat_map(|runtime| &runtime.devices);
        earlier.take_while(|&&device| device != self).count()
    }

    /// Devices last as long as the runtimes that drive them, which are never unloaded.
    pub(crate) fn new(properties: Properties, driver: impl Driver + 'static) -> Self {
        Self(Box::leak(Box::new(State {
            properties,
            driver: Box::new(driver),
            started: Once::new(),
            lanes: Lanes::default(),
            faults: Faults::new(),
            modules: List::new(),
        })))
    }

    #[inline]
    pub(crate) fn driver(self) -> Result<&'static dyn Driver> {
        fork::check().map(|()| self.unguarded_driver())
    }

    /// The driver, for callers that have ruled out a fork.
    #[inline]
    pub(crate) fn unguarded_driver(self) -> &'static dyn Driver {
        self.0.started.call_once(|| {
            IN_USE.push(self);
        });
        &*self.0.driver
    }

    pub(crate) fn lanes(self) -> &'static Lanes {
        &self.0.lanes
    }

    pub(crate) fn faults(self) -> &'static Faults {
        &self.0.faults
    }

    /// Whether `module` has been loaded.
    #[cfg(feature = "opencl")]
    pub(crate) fn has_loaded(self, module: &Module) -> bool {
        let mut modules = self.0.modules.iter();
        modules.any(|(id, loaded)| *id == module.id() && loaded.get().is_some())
    }

    /// Loads `module`, unless that has been done.
    pub(crate) fn load(self, module: &Module) -> Result<&'static Loaded> {
        let driver = self.driver()?;
        let find = || self.0.modules.iter().find(|(id, _)| *id == module.id());
        if find().is_none() {
            // Threads that race here each add an entry, and then all find the first.
            self.0.modules.push((module.id(), Lazy::new()));
        }
        let (_, loaded) = find().expect("it has just been added");
        loaded.get_or_try(|| {
            let program = driver.load(self, module, module.image(self)?)?;
            let watch = Watch::of(&*program)?;
            exit::finish_work_first();
            let pools = Pools::default();
            Ok(Loaded {
                program,
                watch,
                pools,
            })
        })
    }
}

impl PartialEq for Device {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        ptr::eq(self.0, other.0)
    }
}

impl Eq for Device {}

impl Hash for Device {
    fn hash<H: Hasher>(&self, state: &mut H) {
        ptr::hash(self.0, state);
    }
}

impl fmt::Display for Device {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Properties { name, backend, .. } = self.properties();
        write!(f, "{name} ({backend})")
    }
}

impl fmt::Debug for Device {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Device({self})")
    }
}
