//! Allocations, and the addresses of variables.

use std::ptr;

use super::registered;
use super::state::{DEVICES, current_device, emulation};
use crate::api::{Device, HOST_MEMORY, Loaded};
use crate::driver::{ALLOCATION_ALIGNMENT, DevicePtr, Memory, Region, Sharing};
use crate::host::exports::exports;
use crate::host::kernels;
use crate::host::out::{Out, put};
use crate::host::status::{Code, run};
use crate::registration::{Key, SymbolKind};

exports! {
    // The allocation is made at once, so it is ready for whichever stream is named.
    hipMalloc(_, _) = hipMallocAsync,
    hipMallocPitch(_, _, _, _),
    hipHostMalloc(_, _) = hipHostAlloc | hipMallocHost | hipMemAllocHost,
    hipMallocManaged(_, _),
    hipFree(_) = hipFreeAsync | hipHostFree | hipFreeHost,
    hipHostGetDevicePointer(_, _),
    hipPointerGetAttributes(_, _),
    hipGetSymbolAddress(_, _),
    hipGetSymbolSize(_, _),
}

/// A `hipPointerAttribute_t`.
#[repr(C)]
struct PointerAttributes {
    memory_type: i32,
    ordinal: i32,
    on_device: *const u8,
    on_host: *const u8,
    is_managed: i32,
    flags: u32,
}

/// The allocation that `pointer` is in, and its device.
pub(super) fn locate(pointer: *const u8) -> Option<(Device, Region)> {
    let on = |&device: &Device| Some((device, emulation(device).region_at(pointer.addr())?));
    DEVICES.iter().find_map(on)
}

fn locate_or_registered(pointer: *const u8) -> Option<(Device, Region)> {
    locate(pointer).or_else(|| registered::range_at(pointer))
}

/// The address and size of a variable on the current device.
pub(super) fn variable(key: Key) -> Result<(*mut u8, usize), Code> {
    let is_variable =
        |entry: &&kernels::Entry| matches!(entry.symbol.kind, SymbolKind::Variable { .. });
    let entry = kernels::find(key)
        .filter(is_variable)
        .ok_or(Code::INVALID_SYMBOL)?;
    let find = |loaded: &Loaded| loaded.program.variable(entry.symbol.name, 0);
    let (start, bytes) = current_device().with_loaded(entry.module, find)?;
    Ok((start.as_raw(), bytes))
}

fn allocate(out: Out<'_, DevicePtr<u8>>, memory: Memory, bytes: usize) -> Result<(), Code> {
    let out = out.ok_or(Code::INVALID_VALUE)?.write(DevicePtr::null());
    if bytes > 0 {
        let device = current_device();
        *out = device.driver()?.allocate(memory, bytes)?;
        HOST_MEMORY.insert(out.as_raw().expose_provenance(), device, memory);
    }
    Ok(())
}

extern "C" fn hipMalloc(out: Out<'_, DevicePtr<u8>>, bytes: usize) -> Code {
    run(|| allocate(out, Memory::Device, bytes))
}

extern "C" fn hipMallocPitch(
    out: Out<'_, DevicePtr<u8>>,
    pitch: Out<'_, usize>,
    width: usize,
    height: usize,
) -> Code {
    run(|| {
        let row = width
            .checked_next_multiple_of(ALLOCATION_ALIGNMENT)
            .ok_or(Code::OUT_OF_MEMORY)?;
        put(pitch, row)?;
        allocate(
            out,
            Memory::Device,
            row.checked_mul(height).ok_or(Code::OUT_OF_MEMORY)?,
        )
    })
}

extern "C" fn hipHostMalloc(out: Out<'_, DevicePtr<u8>>, bytes: usize) -> Code {
    run(|| allocate(out, Memory::Pinned, bytes))
}

extern "C" fn hipMallocManaged(out: Out<'_, DevicePtr<u8>>, bytes: usize) -> Code {
    run(|| {
        if emulation(current_device()).sharing() == Sharing::None {
            return Err(Code::NOT_SUPPORTED);
        }
        allocate(out, Memory::Managed, bytes)
    })
}

unsafe extern "C" fn hipFree(start: DevicePtr<u8>) -> Code {
    run(|| match locate(start.as_raw()) {
        None if start.is_null() => Ok(()),
        Some((device, allocation)) if allocation.start == start => {
            HOST_MEMORY.remove(start.as_raw().addr());
            // SAFETY: it is an allocation of this device, which the caller gives up.
            unsafe { device.driver()?.free(allocation.memory, start) }.map_err(Code::from)
        }
        _ => Err(Code::INVALID_VALUE),
    })
}

extern "C" fn hipHostGetDevicePointer(out: Out<'_, *const u8>, on_host: *const u8) -> Code {
    run(|| match locate_or_registered(on_host) {
        Some((_, found)) if found.memory == Memory::Device => Err(Code::INVALID_VALUE),
        Some((_, found)) if found.is_visible_to_kernels => put(out, on_host),
        Some(_) => Err(Code::NOT_SUPPORTED),
        None => Err(Code::INVALID_VALUE),
    })
}

extern "C" fn hipPointerGetAttributes(out: Out<'_, PointerAttributes>, pointer: *const u8) -> Code {
    let found = locate_or_registered(pointer);
    let memory = found.map(|(_, allocation)| allocation.memory);
    let only_if = |is_valid| if is_valid { pointer } else { ptr::null() };
    let ordinal = found.and_then(|(owner, _)| DEVICES.iter().position(|&device| device == owner));
    let attributes = PointerAttributes {
        memory_type: match memory {
            None => 0,
            Some(Memory::Pinned) => 1,
            Some(Memory::Device) => 2,
            Some(Memory::Managed) => 3,
        },
        ordinal: ordinal.map_or(-2, |ordinal| ordinal as i32),
        on_device: only_if(found.is_some_and(|(_, allocation)| allocation.is_visible_to_kernels)),
        on_host: only_if(memory.is_some_and(|memory| memory != Memory::Device)),
        is_managed: (memory == Some(Memory::Managed)).into(),
        flags: 0,
    };
    run(|| put(out, attributes))
}

extern "C" fn hipGetSymbolAddress(out: Out<'_, *mut u8>, key: Key) -> Code {
    run(|| put(out, variable(key)?.0))
}

extern "C" fn hipGetSymbolSize(out: Out<'_, usize>, key: Key) -> Code {
    run(|| put(out, variable(key)?.1))
}
