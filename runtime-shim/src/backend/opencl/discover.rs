//! Finds the OpenCL drivers to use, and describes their devices.

use std::path::Path;

use hipspv_format::target::Target;

use super::driver::OpenClDriver;
use super::vendors;
use crate::backend::cl::ffi::*;
use crate::backend::cl::{DeviceId, Platform};
use crate::backend::{cl, llvm};
use crate::driver::{Backend, Dim3, Discovery, Problem, Properties};

const MESA_PLATFORM: &str = "rusticl";

const POCL: &str = if cfg!(windows) {
    "pocl.dll"
} else if cfg!(target_vendor = "apple") {
    "libpocl.2.dylib"
} else {
    "libpocl.so.2"
};

/// The system's platforms, and then the PoCL that `cargo hipspv setup` installed.
pub(crate) fn discover() -> Vec<Discovery> {
    let mut loaders = cl::loader_candidates();
    // Whoever names the drivers gets those and no others, through any loader that can be had.
    let is_chosen = cl::are_drivers_chosen();
    if is_chosen {
        loaders.extend(cl::installed(cl::LOADER));
    }
    // A process can hold one PoCL: the second one's plugins bind to the first. The loader would
    // load a distribution's, which often takes no SPIR-V, so then we do without the loader.
    let has_own_pocl = !is_chosen && cl::installed(POCL).is_some();
    let others = has_own_pocl.then(|| vendors::beside_pocl(Path::new(vendors::FOLDER)));
    let mut runtimes = match others.flatten() {
        Some(drivers) => (drivers.into_iter())
            .flat_map(|driver| report("OpenCL", cl::platforms_of_driver(vec![driver])))
            .collect(),
        None => report("OpenCL", cl::platforms_of_loader(loaders)),
    };
    let has_pocl = runtimes
        .iter()
        .any(|r| r.name == cl::POCL_PLATFORM && !r.drivers.is_empty());
    if !is_chosen && !has_pocl {
        runtimes.extend(report("PoCL", installed_pocl()));
    }
    // Mesa also drives hardware that has a driver of its own, and lacks much that those have.
    runtimes.sort_by_key(|runtime| runtime.name == MESA_PLATFORM);
    runtimes
}

fn installed_pocl() -> Result<Vec<Platform>, Problem> {
    let pocl = cl::installed(POCL);
    if let Some(folder) = pocl.as_deref().and_then(Path::parent) {
        llvm::check_against_rocm(folder)?;
    }
    cl::platforms_of_driver(Vec::from_iter(pocl))
}

fn report(name: &str, platforms: Result<Vec<Platform>, Problem>) -> Vec<Discovery> {
    match platforms {
        Ok(platforms) => platforms.iter().map(describe).collect(),
        Err(problem) => vec![Discovery {
            name: name.to_owned(),
            ..Discovery::new(Backend::OpenCl).with(problem)
        }],
    }
}

fn describe(platform: &Platform) -> Discovery {
    let mut runtime = Discovery {
        name: platform.text(PLATFORM_NAME),
        library: Some(platform.library.clone()),
        version: Some(platform.text(PLATFORM_VERSION)),
        ..Discovery::new(Backend::OpenCl)
    };
    let devices = platform.devices();
    if devices.is_empty() {
        let reason = "the platform lists none".to_owned();
        return runtime.with(Problem::NoDevice { reason });
    }
    for id in devices {
        match id.check() {
            Ok(()) => {
                let driver = OpenClDriver::new(platform.clone(), id, properties(platform, id));
                runtime.drivers.push(Box::leak(Box::new(driver)));
            }
            Err(problem) => runtime.problems.push(problem),
        }
    }
    runtime
}

fn properties(platform: &Platform, id: DeviceId) -> Properties {
    let narrow = |threads: usize| threads.min(Properties::HIP_MAX_THREADS as usize) as u32;
    let sizes = id.array(DEVICE_MAX_WORK_ITEM_SIZES);
    let size = |axis| sizes.get(axis).copied().map_or(1, narrow);
    let most = i32::MAX.cast_unsigned();
    Properties {
        name: id.text(DEVICE_NAME),
        kind: id.kind(),
        is_integrated: id.number::<u32>(DEVICE_HOST_UNIFIED_MEMORY) != 0,
        backend: Backend::OpenCl,
        target: Target::Spirv,
        memory: id.number(DEVICE_GLOBAL_MEM_SIZE),
        compute_units: platform.compute_units(id),
        clock_khz: id
            .number::<u32>(DEVICE_MAX_CLOCK_FREQUENCY)
            .saturating_mul(1000),
        warp_size: cl::WARP_SIZE as u32,
        max_threads_per_block: narrow(id.number(DEVICE_MAX_WORK_GROUP_SIZE)),
        max_block: Dim3::new(size(0), size(1), size(2)),
        max_grid: Dim3::new(most, most, most),
        shared_memory_per_block: id.number::<u64>(DEVICE_LOCAL_MEM_SIZE) as usize,
    }
}
