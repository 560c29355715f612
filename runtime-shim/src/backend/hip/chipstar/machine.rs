//! The devices that chipStar will find.

use std::env::consts;
use std::sync::LazyLock;

use crate::backend::cl::{self, Platform};
use crate::backend::hip::runtime::Hardware;
use crate::backend::library::{Library, as_function};
use crate::driver::{DeviceKind, Problem};

/// A device that chipStar can run on.
#[derive(Clone, Copy)]
pub(super) struct Candidate {
    pub(super) hardware: Hardware,
    pub(super) is_pocl: bool,
}

pub(super) struct Machine {
    /// The devices of each OpenCL platform, in the loader's order.
    pub(super) platforms: Vec<Vec<Candidate>>,
    /// Finding out starts a driver, so it is done only when OpenCL has no GPU.
    pub(super) has_level_zero_gpu: LazyLock<bool>,
}

impl Machine {
    /// Also gives the reason if OpenCL has no platform.
    pub(super) fn survey() -> (Self, Option<Problem>) {
        let (platforms, problem) = match platforms() {
            Ok(platforms) => (platforms.iter().map(candidates).collect(), None),
            Err(problem) => (Vec::new(), Some(problem)),
        };
        let machine = Self {
            platforms,
            has_level_zero_gpu: LazyLock::new(|| start_level_zero().is_some()),
        };
        (machine, problem)
    }
}

/// If the system has no platform, the loader from `setup` is loaded in its loader's place, and
/// chipStar then binds to that. It lists its own drivers.
fn platforms() -> Result<Vec<Platform>, Problem> {
    cl::platforms_of_loader(cl::loader_candidates()).or_else(|problem| {
        cl::platforms_of_loader(Vec::from_iter(cl::installed(cl::LOADER))).or(Err(problem))
    })
}

fn candidates(platform: &Platform) -> Vec<Candidate> {
    let is_pocl = platform.text(cl::ffi::PLATFORM_NAME) == cl::POCL_PLATFORM;
    let usable = platform.devices().into_iter().filter(|d| d.check().is_ok());
    let candidates = usable.map(|device| {
        let kind = device.kind();
        let compute_units = (kind == DeviceKind::Cpu).then(|| platform.compute_units(device));
        let hardware = Hardware {
            kind,
            compute_units,
            is_limited: !device.has_program_variables() || !device.has_generic_pointers(),
        };
        Candidate { hardware, is_pocl }
    });
    candidates.collect()
}

/// Starts Level Zero's drivers for GPUs, which fails if there is none.
fn start_level_zero() -> Option<()> {
    const GPUS_ONLY: u32 = 1;
    let name = match consts::FAMILY {
        "windows" => "ze_loader.dll",
        _ => "libze_loader.so.1",
    };
    // A driver that has started must stay loaded.
    let loader = Box::leak(Box::new(Library::first_of(vec![name.into()]).ok()?));
    // SAFETY: the function of this name has this type, and takes no pointer.
    let start: extern "C" fn(u32) -> i32 = unsafe { as_function(loader.symbol(c"zeInit"))? };
    (start(GPUS_ONLY) == 0).then_some(())
}
