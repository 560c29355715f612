//! A file with `extern "C" int run()` returns its number of wrong values. The others only have to
//! build.

#![cfg(test)]

use std::sync::{Mutex, PoisonError, mpsc};
use std::time::Duration;
use std::{process, thread};

/// Far longer than any case takes. Many of them hang if their fault comes back.
const PATIENCE: Duration = Duration::from_secs(300);

/// Runs one case at a time, as each takes the device to be its own.
fn check(name: &str, run: fn() -> i32) {
    static DEVICE: Mutex<()> = Mutex::new(());
    let _device = DEVICE.lock().unwrap_or_else(PoisonError::into_inner);
    let (sender, result) = mpsc::channel();
    thread::spawn(move || sender.send(run()));
    let Ok(wrong) = result.recv_timeout(PATIENCE) else {
        // An orderly exit would wait for the kernel.
        eprintln!("{name} hangs");
        process::abort()
    };
    assert_eq!(wrong, 0, "wrong values in {name}");
}

macro_rules! case {
    ($module:ident, $name:literal) => {
        mod $module {
            hipspv::include_kernels!($name);

            #[test]
            fn is_right() {
                // SAFETY: it takes nothing, and uses only memory that it allocates.
                super::check($name, || unsafe { run() });
            }
        }
    };
}

include!(concat!(env!("OUT_DIR"), "/cases.rs"));
