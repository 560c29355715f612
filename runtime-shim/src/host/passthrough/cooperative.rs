//! Cooperative launches on a CPU under chipStar, which has neither them nor the occupancy calls.

use std::ffi::c_void;
use std::mem::MaybeUninit;

use super::launch::hipLaunchKernel;
use super::vendor::{device_at, is_on_cpu, stream, vendor};
use super::wrappers::wrappers;
use crate::driver::hip_abi::{Abi, device_prop};
use crate::driver::{Dim3, RawStream};
use crate::host::exports::{Export, exports};
use crate::host::occupancy;
use crate::host::out::{Out, put};
use crate::host::status::{Code, run};
use crate::registration::Key;

exports! {
    hipLaunchCooperativeKernel(_, _, _, _, _, _),
    hipOccupancyMaxActiveBlocksPerMultiprocessor(_, _, _, _) =
        hipOccupancyMaxActiveBlocksPerMultiprocessorWithFlags,
    hipOccupancyMaxPotentialBlockSize(_, _, _, _, _),
}

/// Our function of this name, if the device needs it.
pub(super) fn supply(name: &str, exists: bool) -> Option<Export> {
    if !is_on_cpu() {
        return None;
    }
    find(name).or(properties::find(name).filter(|_| exists))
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

extern "C" fn hipOccupancyMaxActiveBlocksPerMultiprocessor(
    blocks: Out<'_, i32>,
    key: Key,
    threads: i32,
    shared_memory: usize,
) -> Code {
    occupancy::max_active_blocks(vendor().devices[0], blocks, key, threads, shared_memory)
}

extern "C" fn hipOccupancyMaxPotentialBlockSize(
    grid: Out<'_, i32>,
    block: Out<'_, i32>,
    key: Key,
    shared_memory: usize,
    limit: i32,
) -> Code {
    let device = vendor().devices[0];
    occupancy::max_potential_block_size(device, grid, block, key, shared_memory, limit)
}

/// The runtime's answers, made to agree with the calls above.
pub(super) mod properties {
    use super::*;

    wrappers! {
        hipGetDevicePropertiesR0600(out: *mut u8, ordinal: i32)
            |theirs| theirs().and_then(|()| correct(out, ordinal, Abi::Hip6));
        hipGetDeviceProperties(out: *mut u8, ordinal: i32)
            |theirs| theirs().and_then(|()| correct(out, ordinal, Abi::Hip5));
        hipDeviceGetAttribute(out: *mut i32, attribute: i32, ordinal: i32) |theirs| {
            match device_prop::residency_attribute(device_at(ordinal)?.properties(), attribute) {
                Some(value) => put(out.cast::<MaybeUninit<_>>().as_mut(), value),
                None => theirs(),
            }
        };
    }

    /// # Safety
    ///
    /// `out` must hold a `hipDeviceProp_t` of this layout.
    unsafe fn correct(out: *mut u8, ordinal: i32, abi: Abi) -> Result<(), Code> {
        // SAFETY: promised by the caller.
        let bytes = unsafe { std::slice::from_raw_parts_mut(out, abi.size()) };
        device_prop::state_residency(bytes, device_at(ordinal)?.properties(), abi);
        Ok(())
    }
}
