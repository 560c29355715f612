//! Launches every form of kernel with every form of argument, on the default device.

#![cfg(test)]

mod arguments;
mod forms;

mod kernels {
    hipspv::include_kernels!("kernels");
}

fn stream() -> hipspv::Stream {
    hipspv::Device::open().unwrap().stream().unwrap()
}

fn one_thread() -> hipspv::Launch {
    hipspv::Launch::new(1, 1)
}
