//! Lets the drivers finish before the process ends or this library is unloaded.

use std::ffi::c_int;
use std::process;
use std::sync::{Once, OnceLock};

use crate::device;

unsafe extern "C" {
    fn atexit(handler: extern "C" fn()) -> c_int;
}

/// The process whose drivers they are. A forked child has none of their threads to wait for.
static OWNER: OnceLock<u32> = OnceLock::new();

/// Arranges for work in flight to be finished at exit.
///
/// Exit handlers run last to first, and a driver must still be whole when ours waits for it.
/// Drivers add their own as they start up and compile, so this is called after each such step.
pub(crate) fn finish_work_first() {
    OWNER.get_or_init(process::id);
    // SAFETY: `finish` takes no argument and does not unwind. The C library runs it before it
    // unloads the code that it is in.
    unsafe { atexit(finish) };
}

extern "C" fn finish() {
    static DONE: Once = Once::new();
    if OWNER.get() == Some(&process::id()) {
        DONE.call_once(|| {
            for device in device::in_use() {
                // There is nobody left to tell of a failure.
                let _ = device.driver().synchronize();
            }
            device::in_use().for_each(|device| device.driver().unload_all());
        });
    }
}
