//! Choosing a device, and asking about it.

use super::state::{CURRENT, DEVICES, current_device, device_at, emulation};
use super::{events, registered};
use crate::api::Scope;
use crate::driver::hip_abi::{Abi, device_prop};
use crate::host::exports::exports;
use crate::host::out::{Out, describe, put};
use crate::host::reset;
use crate::host::status::{Code, run};

exports! {
    hipRuntimeGetVersion(_) = hipDriverGetVersion,
    hipGetDeviceCount(_),
    hipGetDevice(_),
    hipSetDevice(_),
    hipDeviceGet(_, _),
    hipGetDevicePropertiesR0600(_, _),
    hipGetDeviceProperties(_, _) = hipGetDevicePropertiesR0000,
    hipDeviceGetAttribute(_, _, _),
    hipDeviceGetName(_, _, _),
    hipDeviceTotalMem(_, _),
    hipMemGetInfo(_, _),
    hipDeviceCanAccessPeer(_, _, _),
    hipGetDeviceFlags(_) = hipDeviceGetCacheConfig | hipDeviceGetSharedMemConfig,
    hipDeviceSynchronize(),
    hipDeviceReset(),
}

/// HIP 6.2, whose ABI the built-in headers have.
const VERSION: i32 = 60_200_000;

extern "C" fn hipRuntimeGetVersion(version: Out<'_, i32>) -> Code {
    run(|| put(version, VERSION))
}

extern "C" fn hipGetDeviceCount(count: Out<'_, i32>) -> Code {
    run(|| put(count, DEVICES.len() as i32))
}

extern "C" fn hipGetDevice(ordinal: Out<'_, i32>) -> Code {
    run(|| put(ordinal, CURRENT.get() as i32))
}

extern "C" fn hipSetDevice(ordinal: i32) -> Code {
    run(|| device_at(ordinal).map(|_| CURRENT.set(ordinal as usize)))
}

extern "C" fn hipDeviceGet(device: Out<'_, i32>, ordinal: i32) -> Code {
    run(|| device_at(ordinal).and_then(|_| put(device, ordinal)))
}

unsafe extern "C" fn hipGetDevicePropertiesR0600(out: *mut u8, ordinal: i32) -> Code {
    // SAFETY: the caller has room for the layout that goes with this name.
    unsafe { properties(out, ordinal, Abi::Hip6) }
}

unsafe extern "C" fn hipGetDeviceProperties(out: *mut u8, ordinal: i32) -> Code {
    // SAFETY: the caller has room for the layout that goes with this name.
    unsafe { properties(out, ordinal, Abi::Hip5) }
}

/// # Safety
///
/// As for [`describe`].
unsafe fn properties(out: *mut u8, ordinal: i32, abi: Abi) -> Code {
    run(|| {
        let device = device_at(ordinal)?;
        // SAFETY: promised by the caller.
        unsafe { describe(out, device, emulation(device).sharing(), abi) }
    })
}

extern "C" fn hipDeviceGetAttribute(value: Out<'_, i32>, attribute: i32, ordinal: i32) -> Code {
    run(|| {
        let device = device_at(ordinal)?;
        let sharing = emulation(device).sharing();
        put(
            value,
            device_prop::attribute(device.properties(), sharing, attribute),
        )
    })
}

unsafe extern "C" fn hipDeviceGetName(out: *mut u8, room: i32, ordinal: i32) -> Code {
    run(|| {
        let name = &device_at(ordinal)?.properties().name;
        if out.is_null() || room < 1 {
            return Err(Code::INVALID_VALUE);
        }
        let length = name.len().min(room as usize - 1);
        // SAFETY: the caller has that much room.
        unsafe {
            out.copy_from(name.as_ptr(), length);
            out.add(length).write(0);
        }
        Ok(())
    })
}

extern "C" fn hipDeviceTotalMem(bytes: Out<'_, u64>, ordinal: i32) -> Code {
    run(|| put(bytes, device_at(ordinal)?.properties().memory))
}

/// Drivers do not tell what other programs use, so only this one's memory counts as taken.
extern "C" fn hipMemGetInfo(free: Out<'_, u64>, total: Out<'_, u64>) -> Code {
    run(|| {
        let device = current_device();
        let memory = device.properties().memory;
        let taken = emulation(device).allocated_bytes() as u64;
        put(free, memory.saturating_sub(taken)).and(put(total, memory))
    })
}

/// No device can access another's memory, since each has its own context.
extern "C" fn hipDeviceCanAccessPeer(can: Out<'_, i32>, ordinal: i32, peer: i32) -> Code {
    run(|| {
        device_at(ordinal)
            .and(device_at(peer))
            .and_then(|_| put(can, 0))
    })
}

/// The settings behind these calls are hints, so each keeps its default.
extern "C" fn hipGetDeviceFlags(flags: Out<'_, u32>) -> Code {
    run(|| put(flags, 0))
}

extern "C" fn hipDeviceSynchronize() -> Code {
    let device = current_device();
    let wait = || device.driver()?.synchronize();
    run(|| Ok(device.wait_for(Scope::HostCode, wait)?))
}

extern "C" fn hipDeviceReset() -> Code {
    run(|| {
        let device = current_device();
        reset::reset(device, |module| device.programs().has(module))?;
        events::destroy_all(device);
        registered::unregister_all(device);
        Ok(())
    })
}
