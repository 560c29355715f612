//! Keeps a forked child away from the drivers that its parent loaded. It has none of their
//! threads, so it would wait for them for ever.

use std::sync::atomic::{AtomicBool, Ordering};

static IS_CHILD: AtomicBool = AtomicBool::new(false);

/// Whether this process was forked after [`guard`].
#[inline]
pub(crate) fn is_child() -> bool {
    IS_CHILD.load(Ordering::Relaxed)
}

/// Notes that a driver has started.
#[cfg(unix)]
pub(crate) fn guard() {
    type Handler = Option<extern "C" fn()>;

    unsafe extern "C" {
        fn pthread_atfork(before: Handler, parent: Handler, child: Handler) -> std::ffi::c_int;
    }

    extern "C" fn in_child() {
        IS_CHILD.store(true, Ordering::Relaxed);
    }

    // SAFETY: the handler only stores a flag. The C library forgets it if this code is unloaded.
    unsafe { pthread_atfork(None, None, Some(in_child)) };
}

#[cfg(not(unix))]
pub(crate) fn guard() {}
