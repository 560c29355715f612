//! The handle of a device, and the state behind it.

use std::hash::{Hash, Hasher};
use std::sync::Once;
use std::{fmt, ptr};

use super::fault::Faults;
use super::lanes::Lanes;
use super::programs::Programs;
use crate::driver::{Driver, Emulation, Properties, Result, refuse_after_fork};
use crate::registration::Module;
use crate::support::List;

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
    properties: &'static Properties,
    driver: &'static dyn Driver,
    ordinal: usize,
    in_use: Once,
    lanes: Lanes,
    faults: Faults,
    programs: Programs,
}

/// The devices that have been given anything to do.
pub(crate) fn in_use() -> impl Iterator<Item = Device> {
    IN_USE.iter().copied()
}

impl Device {
    /// The device's name, target and limits.
    #[inline]
    pub fn properties(self) -> &'static Properties {
        self.0.properties
    }

    /// The number that the runtime knows this device by: what `hipSetDevice` takes on ROCm and
    /// chipStar.
    pub fn ordinal(self) -> usize {
        self.0.ordinal
    }

    /// Devices last as long as the runtimes that drive them, which are never unloaded.
    pub(super) fn new(driver: &'static dyn Driver, ordinal: usize) -> Self {
        Self(Box::leak(Box::new(State {
            properties: driver.properties(),
            driver,
            ordinal,
            in_use: Once::new(),
            lanes: Lanes::default(),
            faults: Faults::new(driver),
            programs: Programs::default(),
        })))
    }

    #[inline]
    pub(crate) fn driver(self) -> Result<&'static dyn Driver> {
        refuse_after_fork()?;
        self.note_use();
        Ok(self.0.driver)
    }

    /// See [`Driver::refuses`].
    pub(super) fn refuses(self, module: &Module) -> bool {
        self.0.driver.refuses(module)
    }

    /// See [`Driver::emulation`].
    #[inline]
    pub(crate) fn emulation(self) -> Option<&'static dyn Emulation> {
        self.0.driver.emulation()
    }

    /// Has the exit handler wait for this device.
    #[inline]
    pub(crate) fn note_use(self) {
        self.0.in_use.call_once(|| _ = IN_USE.push(self));
    }

    pub(crate) fn lanes(self) -> &'static Lanes {
        &self.0.lanes
    }

    pub(crate) fn faults(self) -> &'static Faults {
        &self.0.faults
    }

    pub(crate) fn programs(self) -> &'static Programs {
        &self.0.programs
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
        f.write_str(&self.properties().title())
    }
}

impl fmt::Debug for Device {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Device({self})")
    }
}
