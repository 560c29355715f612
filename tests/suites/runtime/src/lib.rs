//! The kernels and host code that the tests call.

#![allow(missing_docs)]

hipspv::include_kernels!("kernels");
