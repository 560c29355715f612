//! Chooses between our function of a name and the runtime's.

use std::ffi::CStr;
use std::sync::atomic::Ordering;

use super::vendor::{CAPTURES, catch_up, device_at, vendor};
use super::{cooperative, devices, launch, memory, streams};
use crate::driver::Sharing;
use crate::driver::hip_abi::Abi;
use crate::host::exports::{Address, Export, exports};
use crate::host::out::describe;
use crate::host::status::{Code, run};

pub(crate) fn resolve(name: &CStr) -> Option<Address> {
    catch_up();
    let text = name.to_str().ok()?;
    if text.starts_with("hipStreamBeginCapture") {
        CAPTURES.store(true, Ordering::SeqCst);
        // To wait for a stream would spoil its capture.
        (vendor().devices.iter()).for_each(|device| device.faults().stop_taking_turns());
    }
    let theirs = Some(vendor().hip.symbol(name)).filter(|address| !address.is_null());
    let wrapper = theirs.and(memory::find(text).or(streams::find(text)));
    let ours = launch::find(text)
        .or(devices::find(text))
        .or(cooperative::supply(text, theirs.is_some()))
        .or(wrapper);
    let address = |export: Export| export.address;
    ours.map(address)
        .or(theirs)
        .or(other_layout::find(text).map(address))
}

/// Each function of ours that [`resolve`] may give for `name`.
#[cfg(test)]
pub(in crate::host) fn candidates(name: &str) -> Vec<Export> {
    let tables = [
        cooperative::find,
        cooperative::properties::find,
        devices::find,
        launch::find,
        memory::find,
        other_layout::find,
        streams::find,
    ];
    tables.iter().filter_map(|find| find(name)).collect()
}

/// For host code whose headers are of another major version than the runtime.
mod other_layout {
    use super::*;

    exports! {
        hipGetDevicePropertiesR0600(_, _),
        hipGetDeviceProperties(_, _),
    }

    unsafe extern "C" fn hipGetDevicePropertiesR0600(out: *mut u8, ordinal: i32) -> Code {
        // SAFETY: the caller has room for the layout that goes with this name.
        run(|| unsafe { describe(out, device_at(ordinal)?, Sharing::Concurrent, Abi::Hip6) })
    }

    unsafe extern "C" fn hipGetDeviceProperties(out: *mut u8, ordinal: i32) -> Code {
        // SAFETY: the caller has room for the layout that goes with this name.
        run(|| unsafe { describe(out, device_at(ordinal)?, Sharing::Concurrent, Abi::Hip5) })
    }
}
