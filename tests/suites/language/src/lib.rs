//! Runs on whichever device `Device::open` picks.

#![cfg(test)]

mod arguments;
mod barriers;
mod faults;
mod generated;
mod printing;
mod shared;
mod variables;

use hipspv::{Device, Result, Stream};

mod kernels {
    hipspv::include_kernels!("kernels");
}

fn stream() -> Result<Stream> {
    Device::open()?.stream()
}
