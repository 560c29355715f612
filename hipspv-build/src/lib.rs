//! Compile HIP kernels in a build script.

mod bindings;
mod headers;
mod host;
mod interface;
mod lower;
