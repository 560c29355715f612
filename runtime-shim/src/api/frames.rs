//! Gives a twin the memory for its threads' variables, where they do not fit on a stack.

use std::collections::HashSet;
use std::ffi::CStr;
use std::sync::Mutex;

use hipspv_format::frames;

use crate::driver::{Completion, Driver, LoadError, Memory, NullStreamOrder, Program, Result};
use crate::support::{c_string, lock};

/// The kernels of one loaded module that have their pool. A pool lasts as long as its module.
#[derive(Default)]
pub(crate) struct Pools(Mutex<HashSet<&'static CStr>>);

impl Pools {
    /// Sees to it that `kernel` has a pool, if it needs one.
    pub(crate) fn provide(
        &self,
        driver: &dyn Driver,
        program: &dyn Program,
        kernel: &'static CStr,
    ) -> Result<(), LoadError> {
        let Some(frame_size) = program.frame_size(kernel) else {
            return Ok(());
        };
        let mut provided = lock(&self.0);
        if !provided.contains(kernel) {
            allocate(driver, program, kernel, frame_size as usize)?;
            provided.insert(kernel);
        }
        Ok(())
    }
}

fn allocate(
    driver: &dyn Driver,
    program: &dyn Program,
    kernel: &CStr,
    frame_size: usize,
) -> Result<(), LoadError> {
    let name = c_string(&[frames::HEADER_PREFIX, &kernel.to_string_lossy()].concat());
    let (variable, _) = program.variable(&name, frames::HEADER_SIZE)?;
    // There is one extra, for a host thread that joins in.
    // A block that finds none free waits for one.
    let count = frames::MOST.min(driver.properties().compute_units as usize + 1);
    let room = (frame_size.saturating_mul(count)).saturating_add(frames::ALIGNMENT);

    let pool = driver.allocate(Memory::Device, room)?.as_raw();
    let start = pool.expose_provenance().next_multiple_of(frames::ALIGNMENT);
    let header = frames::header(start as u64, count as u64);
    let stream = driver.create_stream(NullStreamOrder::Independent)?;
    // SAFETY: both sides hold a whole header, and the stream is idle once the copy has returned.
    unsafe {
        let (to, from) = (variable.as_raw(), header.as_ptr());
        let copied = driver.copy(stream, to, from, header.len(), Completion::Wait);
        driver.destroy_stream(stream);
        Ok(copied?)
    }
}
