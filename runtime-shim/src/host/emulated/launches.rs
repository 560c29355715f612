//! Launching kernels, and asking about them.

use std::ffi::c_void;

use super::{current_device, stream};
use crate::abi::Kernel;
use crate::backend::RawStream;
use crate::backend::hip::api::{FunctionAttributes, Key};
use crate::host::status::{Code, run};
use crate::host::{Out, exports, kernels, put};
use crate::{Dim3, Launch};

exports!(
    hipLaunchKernel,
    hipLaunchCooperativeKernel,
    hipFuncGetAttributes,
    hipOccupancyMaxActiveBlocksPerMultiprocessor =
        hipOccupancyMaxActiveBlocksPerMultiprocessorWithFlags,
    hipOccupancyMaxPotentialBlockSize,
);

#[inline]
fn kernel(key: Key) -> Result<&'static Kernel, Code> {
    kernels::find(key)
        .and_then(|entry| entry.kernel())
        .ok_or(Code::INVALID_FUNCTION)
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

/// An ordinary launch: no kernel that runs on OpenCL can wait for its whole grid.
unsafe extern "C" fn hipLaunchCooperativeKernel(
    key: Key,
    grid: Dim3,
    block: Dim3,
    args: *const *const c_void,
    shared_memory: u32,
    raw: RawStream,
) -> Code {
    // SAFETY: the caller promises the same.
    unsafe { hipLaunchKernel(key, grid, block, args, shared_memory as usize, raw) }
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

/// How many blocks fit on a compute unit, which has the threads and the shared memory of the
/// largest block.
fn resident_blocks(key: Key, threads: i32, dynamic_shared_memory: usize) -> Result<i32, Code> {
    let device = current_device();
    let limits = kernel(key)?.limits(device)?;
    let threads = u32::try_from(threads)
        .ok()
        .filter(|&threads| threads > 0)
        .ok_or(Code::INVALID_VALUE)?;
    if threads > limits.max_threads {
        return Ok(0);
    }
    let device = device.properties();
    let shared_memory = limits
        .static_shared_memory
        .saturating_add(dynamic_shared_memory);
    let by_memory = device.shared_memory_per_block / shared_memory.max(1);
    Ok(by_memory.min((device.max_threads_per_block / threads) as usize) as i32)
}

extern "C" fn hipOccupancyMaxActiveBlocksPerMultiprocessor(
    blocks: Out<'_, i32>,
    key: Key,
    threads: i32,
    shared_memory: usize,
) -> Code {
    run(|| put(blocks, resident_blocks(key, threads, shared_memory)?))
}

extern "C" fn hipOccupancyMaxPotentialBlockSize(
    grid: Out<'_, i32>,
    block: Out<'_, i32>,
    key: Key,
    shared_memory: usize,
    limit: i32,
) -> Code {
    run(|| {
        let device = current_device();
        let most = kernel(key)?.limits(device)?.max_threads.cast_signed();
        let threads = if limit > 0 { most.min(limit) } else { most };
        let units = device.properties().compute_units.cast_signed();
        put(grid, units * resident_blocks(key, threads, shared_memory)?)?;
        put(block, threads)
    })
}
