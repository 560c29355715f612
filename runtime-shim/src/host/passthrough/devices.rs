//! The calls about a whole device, and the last error, which may be ours or the runtime's.

use super::vendor::{current_device, vendor};
use super::waits::checked;
use super::{memory, streams};
use crate::api::Scope;
use crate::driver::image_for;
use crate::host::exports::exports;
use crate::host::status::{Code, run};
use crate::host::{reset, status};
use crate::support::fork;

exports! {
    hipDeviceSynchronize(),
    hipDeviceReset(),
    hipGetLastError(),
    hipPeekAtLastError(),
}

extern "C" fn hipDeviceSynchronize() -> Code {
    // SAFETY: it takes no argument.
    let wait = || Code(unsafe { (vendor().hip.api.hipDeviceSynchronize)() }).into_result();
    run(|| checked(current_device()?, Scope::HostCode, wait))
}

extern "C" fn hipDeviceReset() -> Code {
    run(|| {
        let device = current_device()?;
        reset::reset(device, |module| {
            image_for(module, &device.properties().target).is_ok()
        })?;
        streams::destroy_events(device);
        memory::unregister_all(device)?;
        hipGetLastError();
        Ok(())
    })
}

extern "C" fn hipGetLastError() -> Code {
    first_error(vendor().take_error, status::hipGetLastError())
}

extern "C" fn hipPeekAtLastError() -> Code {
    first_error(vendor().peek_at_error, status::hipPeekAtLastError())
}

fn first_error(theirs: Option<extern "C" fn() -> Code>, ours: Code) -> Code {
    theirs
        .filter(|_| !fork::is_child())
        .map(|ask| ask())
        .filter(|&code| code != Code::SUCCESS)
        .unwrap_or(ours)
}
