//! Compile HIP kernels in a build script.

mod bindings;
mod host;
mod interface;
mod lower;
