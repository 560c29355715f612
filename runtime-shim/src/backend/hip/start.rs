//! Starts ROCm or chipStar, and keeps its devices.

use std::sync::OnceLock;

use super::device::HipDevice;
use super::pinned::PinnedMemory;
use super::registrar::Registrar;
use super::runtime::{Hardware, Hip};
use super::{chipstar, rocm};
use crate::backend::library::Library;
use crate::driver::{Backend, Discovery, Problem};

static ROCM: OnceLock<Vec<HipDevice>> = OnceLock::new();
static CHIPSTAR: OnceLock<Vec<HipDevice>> = OnceLock::new();

pub(crate) fn discover_rocm(is_demanded: bool) -> Discovery {
    let loaded = rocm::load(is_demanded).map(|library| (library, Hardware::GPUS));
    start(Backend::Rocm, loaded, &ROCM)
}

pub(crate) fn discover_chipstar() -> Discovery {
    start(Backend::ChipStar, chipstar::load(), &CHIPSTAR)
}

/// The devices of `backend` by ordinal, if it is a HIP runtime that has started and has any.
pub(crate) fn devices_of(backend: Backend) -> Option<&'static [HipDevice]> {
    let started = [&ROCM, &CHIPSTAR].into_iter().filter_map(OnceLock::get);
    started
        .map(Vec::as_slice)
        .find(|devices| devices[0].hip.backend == backend)
}

fn start(
    backend: Backend,
    loaded: Result<(Library, Hardware), Problem>,
    home: &'static OnceLock<Vec<HipDevice>>,
) -> Discovery {
    let mut report = Discovery::new(backend);
    let started =
        loaded.and_then(|(library, hardware)| Hip::start(backend, library, hardware, &mut report));
    let hip = match started {
        Ok(hip) => hip,
        Err(problem) => return report.with(problem),
    };
    let registrar = &*Box::leak(Box::new(Registrar::new(hip)));
    let device = |ordinal| HipDevice {
        hip,
        registrar,
        ordinal,
        pinned: PinnedMemory::default(),
    };
    for device in home.get_or_init(|| (0..hip.devices.len()).map(device).collect()) {
        report.drivers.push(device);
    }
    report
}
