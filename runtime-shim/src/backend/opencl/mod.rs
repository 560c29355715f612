//! The OpenCL backend: HIP's semantics on any driver with SPIR-V and shared virtual memory.

mod binary;
mod cache;
mod context;
mod discover;
mod driver;
mod function;
mod host_calls;
mod marker;
mod memory;
mod program;
mod queue;
mod requirements;
mod scratch;
mod vendors;

pub(super) use self::discover::discover;
