//! Reports kernels' faults after the runtime's calls that wait.

use super::vendor::stream;
use crate::api::{Device, Scope};
use crate::driver::RawStream;
use crate::host::status::Code;

/// Makes a call that waits, and then looks for faults in `scope`.
pub(super) fn checked(
    device: Device,
    scope: Scope,
    wait: impl FnOnce() -> Result<(), Code>,
) -> Result<(), Code> {
    let mut theirs = Ok(());
    let ours = device.wait_for(scope, || {
        theirs = wait();
        Ok(())
    });
    theirs.and(ours.map_err(Code::from))
}

/// Like [`checked`], for a call that waits for a stream but may return before all its work is done.
///
/// # Safety
///
/// As for [`stream`].
pub(super) unsafe fn after_waiting(
    raw: RawStream,
    wait: impl FnOnce() -> Result<(), Code>,
) -> Result<(), Code> {
    // SAFETY: promised by the caller.
    let stream = unsafe { stream(raw)? };
    let point = stream.device.faults().point(stream.source());
    checked(stream.device, Scope::Before(point), wait)
}
