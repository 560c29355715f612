//! The device that host code starts on.

use std::sync::OnceLock;

use crate::api::{Device, Error, Result};

/// The device that Rust would get too. Host code uses its backend for the rest of the process.
pub(super) fn default_device() -> Result<Device, &'static Error> {
    static DEVICE: OnceLock<Result<Device>> = OnceLock::new();
    let open = || {
        let device = Device::open()?;
        device.note_use();
        #[cfg(any(feature = "hip", not(feature = "minimal")))]
        super::passthrough::start(device)?;
        Ok(device)
    };
    DEVICE.get_or_init(open).as_ref().copied()
}
