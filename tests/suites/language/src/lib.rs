//! Runs on whichever device `Device::open` picks.

#![cfg(test)]

mod arguments;
mod atomics;
mod barriers;
mod faults;
mod generated;
mod library;
mod narrow;
mod pointers;
mod printing;
mod shared;
mod variables;
mod vectors;

use hipspv::{Device, Result, Stream};

mod kernels {
    hipspv::include_kernels!("kernels");
}

fn stream() -> Result<Stream> {
    Device::open()?.stream()
}
