//! Lets the drivers finish before the process ends or this library is unloaded.

use std::ffi::c_int;
use std::sync::{Once, OnceLock};

use super::fork;

unsafe extern "C" {
    fn atexit(handler: extern "C" fn()) -> c_int;
}

static LAST_ACT: OnceLock<fn()> = OnceLock::new();

/// Arranges for `last_act` to run once at exit, unless the process is a forked child.
pub(crate) fn finish_with(last_act: fn()) {
    LAST_ACT.get_or_init(|| last_act);
    finish_work_first();
}

/// Moves the last act ahead of every exit handler that has been added so far.
///
/// Exit handlers run in reverse order, and ours has to wait for the drivers before their own
/// handlers shut them down. Drivers add handlers as they start up and compile, so this is called
/// after each such step.
pub(crate) fn finish_work_first() {
    add_handler();
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    last_moment::arm();
}

fn add_handler() {
    // SAFETY: `finish` takes no argument and does not unwind. The C library runs it before it
    // unloads the code that it is in.
    unsafe { atexit(finish) };
}

extern "C" fn finish() {
    static DONE: Once = Once::new();
    if !fork::is_child()
        && let Some(last_act) = LAST_ACT.get()
    {
        DONE.call_once(last_act);
    }
}

/// Adds our exit handler once more, at the last possible moment. PoCL compiles on its own threads,
/// so it may add a handler at any time. But `exit` destroys the calling thread's thread-local
/// variables before it runs any handler, so the destructor of one can still put ours first.
#[cfg(all(target_os = "linux", target_env = "gnu"))]
mod last_moment {
    use std::ffi::{c_int, c_ulong};

    const AT_ENTRY: c_ulong = 9;

    unsafe extern "C" {
        safe fn getauxval(key: c_ulong) -> usize;
        /// The second word of a `Dl_info` is where the object that holds the address starts.
        safe fn dladdr(address: usize, info: &mut [usize; 4]) -> c_int;
    }

    struct Guard;

    impl Drop for Guard {
        fn drop(&mut self) {
            super::add_handler();
        }
    }

    pub(super) fn arm() {
        thread_local!(static GUARD: Guard = const { Guard });

        let object_at = |address| {
            let mut info = [0; 4];
            dladdr(address, &mut info);
            info[1]
        };
        // Do this only in the main program. In a shared library, a thread-local destructor would
        // keep the library from being unloaded.
        if object_at(arm as *const () as usize) == object_at(getauxval(AT_ENTRY)) {
            let _ = GUARD.try_with(|_| ());
        }
    }
}
