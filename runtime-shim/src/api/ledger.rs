//! Lists what host code has created, so that `hipDeviceReset` can destroy it and leave alone what
//! Rust owns.

use super::device::Device;
use crate::driver::Memory;
use crate::support;

/// Things of one kind on any device, by their handles.
pub(crate) type Ledger<T> = support::Ledger<Device, T>;

/// Host code's allocations. One that a [`Buffer`](crate::Buffer) takes over is removed.
pub(crate) static HOST_MEMORY: Ledger<Memory> = Ledger::new();
