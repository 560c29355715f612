//! The part of `hipDeviceReset` that is the same on every backend. No runtime's own is called,
//! since that would destroy Rust's streams and buffers too.

use std::ptr;

use super::status::Code;
use super::{status, streams};
use crate::api::{Device, Error, HOST_MEMORY, Scope};
use crate::driver::{DevicePtr, RawStream};
use crate::registration::{HostSymbols, Module};

/// Destroys host code's streams and memory on `device`, forgets its errors, and restarts the
/// variables of those of its modules that `may_have_run`.
pub(super) fn reset(device: Device, may_have_run: impl Fn(&Module) -> bool) -> Result<(), Code> {
    let driver = device.driver()?;
    let wait = || driver.synchronize();
    match device.wait_for(Scope::HostCode, wait) {
        Err(Error::Fault(fault)) => eprintln!("hipspv: {fault}"),
        outcome => outcome?,
    }
    for handle in streams::STREAMS.handles_on(device) {
        let raw = RawStream(ptr::with_exposed_provenance_mut(handle));
        if !device.lanes().has(raw) {
            // SAFETY: the caller gives up all of host code's streams, and Rust has not borrowed it.
            unsafe { streams::destroy(raw)? };
        }
    }
    for address in HOST_MEMORY.handles_on(device) {
        if let Some((_, memory)) = HOST_MEMORY.remove(address) {
            let start = DevicePtr::from_raw(ptr::with_exposed_provenance_mut(address));
            // SAFETY: it is an allocation of host code's, which the caller gives up.
            unsafe { driver.free(memory, start)? };
        }
    }
    for host in HostSymbols::all() {
        if may_have_run(&host.module) {
            device.with_loaded(&host.module, |loaded| loaded.program.restart_variables())?;
        }
    }
    status::hipGetLastError();
    Ok(())
}
