//! How many blocks run at once, and the launches that count on it, for runtimes that cannot say.

use std::sync::Mutex;

use super::kernels;
use super::out::{Out, put};
use super::status::{Code, run};
use crate::api::{Device, Event, Stream};
use crate::driver::{Dim3, Extent, Timing};
use crate::registration::Key;
use crate::support::lock;

/// How many blocks fit on a compute unit, which has the threads and the shared memory of the
/// largest block.
fn resident_blocks(
    device: Device,
    key: Key,
    threads: u64,
    dynamic_shared_memory: usize,
) -> Result<u32, Code> {
    let limits = kernels::kernel(key)?.limits(device)?;
    if threads == 0 {
        return Err(Code::INVALID_VALUE);
    }
    if threads > limits.max_threads.into() {
        return Ok(0);
    }
    let device = device.properties();
    let shared_memory = limits
        .static_shared_memory
        .saturating_add(dynamic_shared_memory);
    let by_memory = device.shared_memory_per_block / shared_memory.max(1);
    let by_threads = device.max_threads_per_block / threads as u32;
    Ok(by_memory.min(by_threads.min(device.blocks_per_unit()) as usize) as u32)
}

/// `hipOccupancyMaxActiveBlocksPerMultiprocessor`.
pub(super) fn max_active_blocks(
    device: Device,
    blocks: Out<'_, i32>,
    key: Key,
    threads: i32,
    shared_memory: usize,
) -> Code {
    let threads = threads.try_into().unwrap_or(0);
    run(|| {
        let resident = resident_blocks(device, key, threads, shared_memory)?;
        put(blocks, resident.cast_signed())
    })
}

/// `hipOccupancyMaxPotentialBlockSize`.
pub(super) fn max_potential_block_size(
    device: Device,
    grid: Out<'_, i32>,
    block: Out<'_, i32>,
    key: Key,
    shared_memory: usize,
    limit: i32,
) -> Code {
    run(|| {
        let most = kernels::kernel(key)?.limits(device)?.max_threads;
        let limit = u32::try_from(limit).ok().filter(|&limit| limit > 0);
        let threads = limit.map_or(most, |limit| limit.min(most));
        let resident = resident_blocks(device, key, threads.into(), shared_memory)?;
        let blocks = resident * device.properties().compute_units;
        put(grid, blocks.cast_signed())?;
        put(block, threads.cast_signed())
    })
}

/// Calls `launch` if all its blocks can run at once. Such launches take turns on a device, since
/// two that each held part of it would wait for ever.
pub(super) fn cooperatively(
    stream: &Stream,
    key: Key,
    [grid, block]: [Dim3; 2],
    shared_memory: usize,
    launch: impl FnOnce() -> Code,
) -> Result<(), Code> {
    static LATEST: Mutex<Vec<Event>> = Mutex::new(Vec::new());

    let device = stream.device;
    let count = |size: Dim3| size.dimensions().into_iter().fold(1, u64::saturating_mul);
    let resident = resident_blocks(device, key, count(block).max(1), shared_memory)?;
    // A block that fits nowhere is for the launch to refuse.
    if resident > 0 && count(grid) > (resident * device.properties().compute_units).into() {
        return Err(Code::COOPERATIVE_LAUNCH_TOO_LARGE);
    }
    let mut latest = lock(&LATEST);
    if let Some(earlier) = latest.iter().find(|event| event.device == device) {
        // SAFETY: the stream and the event are valid, and of this device.
        unsafe { device.driver()?.wait(stream.raw, earlier.owned.raw())? };
    }
    launch().into_result()?;
    let end = stream.mark(Timing::Off)?;
    latest.retain(|event| event.device != device);
    latest.push(end);
    Ok(())
}
