//! `hipHostRegister`. Drivers cannot map memory that they did not allocate, so kernels can use such
//! memory only on a device that reaches all of the host's.

use std::ptr;

use super::state::{current_device, emulation};
use crate::api::{Device, Ledger};
use crate::driver::{DevicePtr, Memory, Region};
use crate::host::exports::exports;
use crate::host::status::{Code, run};

exports! {
    hipHostRegister(_, _, _),
    hipHostUnregister(_),
}

/// `hipHostRegisterMapped`.
const MAPPED: u32 = 2;

/// The size of each range, by its start.
static REGISTERED: Ledger<usize> = Ledger::new();

/// The registered range that `pointer` is in, and its device.
pub(super) fn range_at(pointer: *const u8) -> Option<(Device, Region)> {
    let (start, device, bytes) = REGISTERED.last_up_to(pointer.addr())?;
    let allocation = Region {
        start: DevicePtr::from_raw(ptr::with_exposed_provenance_mut(start)),
        bytes,
        memory: Memory::Pinned,
        is_visible_to_kernels: emulation(device).reaches_all_memory(),
    };
    (pointer.addr() - start < bytes).then_some((device, allocation))
}

pub(super) fn unregister_all(device: Device) {
    for start in REGISTERED.handles_on(device) {
        REGISTERED.remove(start);
    }
}

extern "C" fn hipHostRegister(start: usize, bytes: usize, flags: u32) -> Code {
    run(|| {
        let end = start.checked_add(bytes).filter(|_| start > 0 && bytes > 0);
        let below = REGISTERED.last_up_to(end.ok_or(Code::INVALID_VALUE)? - 1);
        if below.is_some_and(|(other, _, bytes)| other + bytes > start) {
            return Err(Code::ALREADY_REGISTERED);
        }
        let device = current_device();
        if flags & MAPPED != 0 && !emulation(device).reaches_all_memory() {
            return Err(Code::NOT_SUPPORTED);
        }
        REGISTERED.insert(start, device, bytes);
        Ok(())
    })
}

/// The caller may free the memory next, so it waits for the kernels that may use it.
extern "C" fn hipHostUnregister(start: usize) -> Code {
    run(|| {
        let (device, _) = REGISTERED.remove(start).ok_or(Code::NOT_REGISTERED)?;
        Ok(device.driver()?.synchronize()?)
    })
}
