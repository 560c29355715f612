//! On a CPU, a second version of a kernel (its *twin*) runs a block's threads in turn, and keeps
//! their variables in a *frame*. If a frame does not fit on the stack, the twin takes one from a
//! pool, which is allocated here.

use std::ffi::{CStr, CString};
use std::sync::Mutex;

use hipspv_format::frames;

use crate::driver::{
    Completion, DevicePtr, Driver, LoadError, Memory, NullStreamOrder, Program, Result,
};
use crate::support::{c_string, lock};

/// The pools of one loaded module, by kernel. They last as long as it does.
#[derive(Default)]
pub(crate) struct Pools(Mutex<Vec<(CString, DevicePtr<u8>)>>);

impl Pools {
    /// Allocates a pool for `kernel`, if it needs one and has none yet.
    pub(crate) fn provide(
        &self,
        driver: &dyn Driver,
        program: &dyn Program,
        kernel: &CStr,
    ) -> Result<(), LoadError> {
        let Some(frame_size) = program.frame_size(kernel) else {
            return Ok(());
        };
        let mut pools = lock(&self.0);
        if pools.iter().all(|(owner, _)| **owner != *kernel) {
            let pool = allocate(driver, program, kernel, frame_size as usize)?;
            pools.push((kernel.to_owned(), pool));
        }
        Ok(())
    }

    /// # Safety
    ///
    /// `driver` must be the one that provided the pools, and their kernels must never run again.
    pub(super) unsafe fn free(&self, driver: &dyn Driver) -> Result<()> {
        // SAFETY: promised by the caller.
        let free = |(_, pool)| unsafe { driver.free(Memory::Device, pool) };
        lock(&self.0).drain(..).try_for_each(free)
    }
}

fn allocate(
    driver: &dyn Driver,
    program: &dyn Program,
    kernel: &CStr,
    frame_size: usize,
) -> Result<DevicePtr<u8>, LoadError> {
    let name = c_string(&[frames::HEADER_PREFIX, &kernel.to_string_lossy()].concat());
    let (variable, _) = program.variable(&name, frames::HEADER_SIZE)?;
    // There is a frame for each compute unit, and one more for a host thread that helps the
    // driver's workers. A block that finds no frame free waits for one.
    let count = frames::MOST.min(driver.properties().compute_units as usize + 1);
    let room = (frame_size.saturating_mul(count)).saturating_add(frames::ALIGNMENT);

    let pool = driver.allocate(Memory::Device, room)?;
    let start = pool
        .as_raw()
        .expose_provenance()
        .next_multiple_of(frames::ALIGNMENT);
    let header = frames::header(start as u64, count as u64);
    let stream = driver.create_stream(NullStreamOrder::Independent)?;
    // SAFETY: both sides hold a whole header, and the stream is idle once the copy has returned.
    unsafe {
        let (to, from) = (variable.as_raw(), header.as_ptr());
        let copied = driver.copy(stream, to, from, header.len(), Completion::Wait);
        driver.destroy_stream(stream);
        copied?;
    }
    Ok(pool)
}
