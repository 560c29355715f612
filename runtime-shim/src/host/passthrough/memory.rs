//! Allocations, which are noted for `hipDeviceReset`, and the copies that wait.

use super::vendor::current_device;
use super::waits::after_waiting;
use super::wrappers::wrappers;
use crate::api::{Device, HOST_MEMORY, Ledger};
use crate::driver::{Memory, RawStream};
use crate::host::status::Code;

/// The host memory that has been registered.
static REGISTERED: Ledger<()> = Ledger::new();

/// Where an address is stored.
type Slot = *mut usize;

wrappers! {
    hipMalloc(out: Slot, bytes: usize) |theirs| allocate(theirs, out, Memory::Device);
    hipMallocAsync(out: Slot, bytes: usize, stream: RawStream)
        |theirs| allocate(theirs, out, Memory::Device);
    hipMallocFromPoolAsync(out: Slot, bytes: usize, pool: usize, stream: RawStream)
        |theirs| allocate(theirs, out, Memory::Device);
    hipExtMallocWithFlags(out: Slot, bytes: usize, flags: u32)
        |theirs| allocate(theirs, out, Memory::Device);
    hipMallocPitch(out: Slot, pitch: *mut usize, width: usize, height: usize)
        |theirs| allocate(theirs, out, Memory::Device);
    hipMemAllocPitch(out: Slot, pitch: *mut usize, width: usize, height: usize, element: u32)
        |theirs| allocate(theirs, out, Memory::Device);
    hipMalloc3D(out: Slot, extent: Extent) |theirs| allocate(theirs, out, Memory::Device);
    hipMallocManaged(out: Slot, bytes: usize, flags: u32)
        |theirs| allocate(theirs, out, Memory::Managed);
    hipHostMalloc(out: Slot, bytes: usize, flags: u32)
        |theirs| allocate(theirs, out, Memory::Pinned);
    hipHostAlloc(out: Slot, bytes: usize, flags: u32)
        |theirs| allocate(theirs, out, Memory::Pinned);
    hipMallocHost(out: Slot, bytes: usize) |theirs| allocate(theirs, out, Memory::Pinned);
    hipMemAllocHost(out: Slot, bytes: usize) |theirs| allocate(theirs, out, Memory::Pinned);

    hipFree(start: usize) |theirs| release(theirs, &HOST_MEMORY, start);
    hipFreeAsync(start: usize, stream: RawStream) |theirs| release(theirs, &HOST_MEMORY, start);
    hipHostFree(start: usize) |theirs| release(theirs, &HOST_MEMORY, start);
    hipFreeHost(start: usize) |theirs| release(theirs, &HOST_MEMORY, start);

    hipHostRegister(start: usize, bytes: usize, flags: u32) |theirs| {
        theirs()?;
        REGISTERED.insert(start, current_device()?, ());
        Ok(())
    };
    hipHostUnregister(start: usize) |theirs| release(theirs, &REGISTERED, start);

    hipMemcpy(to: usize, from: usize, bytes: usize, kind: i32)
        |theirs| after_waiting(RawStream::NULL, theirs);
    hipMemcpyHtoD(to: usize, from: usize, bytes: usize)
        |theirs| after_waiting(RawStream::NULL, theirs);
    hipMemcpyDtoH(to: usize, from: usize, bytes: usize)
        |theirs| after_waiting(RawStream::NULL, theirs);
    hipMemcpyToSymbol(to: usize, from: usize, bytes: usize, offset: usize, kind: i32)
        |theirs| after_waiting(RawStream::NULL, theirs);
    hipMemcpyFromSymbol(to: usize, from: usize, bytes: usize, offset: usize, kind: i32)
        |theirs| after_waiting(RawStream::NULL, theirs);
    hipMemcpy2D(
        to: usize, to_pitch: usize, from: usize, pitch: usize, width: usize, height: usize,
        kind: i32
    ) |theirs| after_waiting(RawStream::NULL, theirs);
    hipMemcpyWithStream(to: usize, from: usize, bytes: usize, kind: i32, stream: RawStream)
        |theirs| after_waiting(stream, theirs);

    // These may wait inside the runtime, which a forked child must not do.
    hipMemcpyAsync(to: usize, from: usize, bytes: usize, kind: i32, stream: RawStream)
        |theirs| theirs();
    hipMemset(to: usize, byte: i32, bytes: usize) |theirs| theirs();
}

/// A `hipExtent`.
#[derive(Clone, Copy)]
#[repr(C)]
struct Extent([usize; 3]);

#[cfg(test)]
impl crate::host::signature::Parameter for Extent {}

/// # Safety
///
/// If `theirs` succeeds, it must have stored an address at `out`.
unsafe fn allocate(
    theirs: impl FnOnce() -> Result<(), Code>,
    out: Slot,
    memory: Memory,
) -> Result<(), Code> {
    theirs()?;
    // SAFETY: promised by the caller.
    if let Some(&start @ 1..) = unsafe { out.as_ref() } {
        HOST_MEMORY.insert(start, current_device()?, memory);
    }
    Ok(())
}

/// The entry goes first, as another thread may get the address as soon as the runtime has it back.
fn release<T: Clone>(
    theirs: impl FnOnce() -> Result<(), Code>,
    ledger: &Ledger<T>,
    start: usize,
) -> Result<(), Code> {
    let entry = ledger.remove(start);
    theirs().inspect_err(|_| {
        if let Some((device, thing)) = entry {
            ledger.insert(start, device, thing);
        }
    })
}

pub(super) fn unregister_all(device: Device) -> Result<(), Code> {
    // SAFETY: each address is one that was registered.
    let unregister = |start| unsafe { hipHostUnregister(start) }.into_result();
    (REGISTERED.handles_on(device).into_iter()).try_for_each(unregister)
}
