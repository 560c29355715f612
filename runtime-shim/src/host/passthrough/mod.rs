//! Host code on ROCm or chipStar. It gets the runtime's own functions, but for those that must also
//! hand modules over, report a kernel's fault or note what `hipDeviceReset` is to undo.

mod cooperative;
mod devices;
mod launch;
mod memory;
mod resolve;
mod streams;
mod vendor;
mod waits;
mod wrappers;

#[cfg(test)]
pub(super) use self::resolve::candidates;
pub(super) use self::resolve::resolve;
pub(super) use self::vendor::{note_registration, start};
