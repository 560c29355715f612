//! Launches, which first hand modules over and choose a fault record.

use std::ffi::c_void;

use super::streams::refuse_if_stale;
use super::vendor::{catch_up, is_on_cpu, may_have_faults, stream, vendor};
use crate::api::Launch;
use crate::driver::{Dim3, RawStream};
use crate::host::exports::exports;
use crate::host::kernels;
use crate::host::status::{Code, run};
use crate::registration::Key;

exports! {
    hipLaunchKernel(_, _, _, _, _, _),
}

pub(super) unsafe extern "C" fn hipLaunchKernel(
    key: Key,
    grid: Dim3,
    block: Dim3,
    args: *const *const c_void,
    shared_memory: usize,
    raw: RawStream,
) -> Code {
    // SAFETY: it is the caller's own call, with its own stream.
    run(|| unsafe {
        catch_up();
        if is_on_cpu()
            && let Ok(kernel) = kernels::kernel(key)
        {
            // A twin has room for HIP's largest block, and chipStar would allow larger ones.
            let launch = Launch::new(grid, block).shared_memory(shared_memory);
            return Ok(kernel.launch_raw(&stream(raw)?, &launch, args)?);
        }
        let hip = vendor().hip;
        if hip.aborts_on_stale_streams() {
            refuse_if_stale(raw)?;
        }
        let shared_memory = hip.shared_memory_for(shared_memory);
        let launch = || {
            Code((hip.api.hipLaunchKernel)(
                key,
                grid,
                block,
                args,
                shared_memory,
                raw,
            ))
        };
        match may_have_faults().then(|| kernels::kernel(key)) {
            Some(Ok(kernel)) => kernel.watching(&stream(raw)?, launch)?.into_result(),
            _ => launch().into_result(),
        }
    })
}
