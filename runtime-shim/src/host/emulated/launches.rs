//! Launching kernels, and asking about them.

use std::ffi::c_void;

use super::state::{current_device, stream};
use crate::api::Launch;
use crate::driver::hip_abi::FunctionAttributes;
use crate::driver::{Dim3, RawStream};
use crate::host::exports::exports;
use crate::host::kernels::kernel;
use crate::host::occupancy;
use crate::host::out::{Out, put};
use crate::host::status::{Code, run};
use crate::registration::Key;

exports! {
    hipLaunchKernel(_, _, _, _, _, _),
    hipLaunchCooperativeKernel(_, _, _, _, _, _),
    hipFuncGetAttributes(_, _),
    hipOccupancyMaxActiveBlocksPerMultiprocessor(_, _, _, _) =
        hipOccupancyMaxActiveBlocksPerMultiprocessorWithFlags,
    hipOccupancyMaxPotentialBlockSize(_, _, _, _, _),
}

unsafe extern "C" fn hipLaunchKernel(
    key: Key,
    grid: Dim3,
    block: Dim3,
    args: *const *const c_void,
    shared_memory: usize,
    raw: RawStream,
) -> Code {
    let launch = Launch::new(grid, block).shared_memory(shared_memory);
    // SAFETY: the caller passes a stream, and the kernel's arguments.
    run(|| unsafe { Ok(kernel(key)?.launch_raw(&stream(raw)?, &launch, args)?) })
}

unsafe extern "C" fn hipLaunchCooperativeKernel(
    key: Key,
    grid: Dim3,
    block: Dim3,
    args: *const *const c_void,
    shared_memory: u32,
    raw: RawStream,
) -> Code {
    let shared_memory = shared_memory as usize;
    // SAFETY: the caller passes a stream, and the kernel's arguments.
    run(|| unsafe {
        let launch = || hipLaunchKernel(key, grid, block, args, shared_memory, raw);
        occupancy::cooperatively(&stream(raw)?, key, [grid, block], shared_memory, launch)
    })
}

extern "C" fn hipFuncGetAttributes(out: Out<'_, FunctionAttributes>, key: Key) -> Code {
    run(|| {
        let device = current_device();
        let limits = kernel(key)?.limits(device)?;
        let spare = device
            .properties()
            .shared_memory_per_block
            .saturating_sub(limits.static_shared_memory);
        let attributes = FunctionAttributes {
            max_dynamic_shared_bytes: spare.try_into().unwrap_or(i32::MAX),
            max_threads: limits.max_threads.cast_signed(),
            shared_bytes: limits.static_shared_memory,
            ..FunctionAttributes::default()
        };
        put(out, attributes)
    })
}

extern "C" fn hipOccupancyMaxActiveBlocksPerMultiprocessor(
    blocks: Out<'_, i32>,
    key: Key,
    threads: i32,
    shared_memory: usize,
) -> Code {
    occupancy::max_active_blocks(current_device(), blocks, key, threads, shared_memory)
}

extern "C" fn hipOccupancyMaxPotentialBlockSize(
    grid: Out<'_, i32>,
    block: Out<'_, i32>,
    key: Key,
    shared_memory: usize,
    limit: i32,
) -> Code {
    occupancy::max_potential_block_size(current_device(), grid, block, key, shared_memory, limit)
}
