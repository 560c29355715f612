//! Lets the drivers finish before the process ends or this library is unloaded.

use std::ffi::c_int;

use crate::device;

unsafe extern "C" {
    fn atexit(handler: extern "C" fn()) -> c_int;
}

/// Arranges for work in flight to be finished at exit.
///
/// Exit handlers run last to first, and a driver must still be whole when ours waits for it.
/// Drivers add their own as they start up and compile, so this is called after each such step.
pub(crate) fn finish_work_first() {
    extern "C" fn finish() {
        device::in_use().for_each(|device| device.driver().finish());
    }
    // SAFETY: `finish` takes no argument and does not unwind. The C library runs it before it
    // unloads the code that it is in.
    unsafe { atexit(finish) };
}
