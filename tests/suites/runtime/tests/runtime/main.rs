//! The runtime API on the device that the environment selects.

#![allow(
    clippy::undocumented_unsafe_blocks,
    reason = "each launch is the point of its test"
)]

mod host_code;
mod launches;
mod memory;
mod ordering;

use hipspv::{Device, Stream};

fn stream() -> Stream {
    Device::open().and_then(Device::stream).unwrap()
}
