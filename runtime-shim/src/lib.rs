//! Launch HIP kernels from Rust on AMD GPUs, chipStar and OpenCL.
//!
//! `hipspv-build` compiles the kernels, [`include_kernels!`] brings in a typed function for
//! each, and this crate runs them. It links no GPU library: [`Device::open`] loads one.
//!
//! ```
//! # use runtime_suite as kernels;
//! let stream = hipspv::Device::open()?.stream()?;
//! let x = stream.upload(&[1, 2, 3])?;
//! let mut y = stream.zeros::<i32>(3)?;
//! // __global__ void add(unsigned n, const int *x, int amount, int *y)
//! unsafe { kernels::add(&stream, hipspv::Launch::for_elements(3), 3, &x, 10, &mut y)? };
//! assert_eq!(stream.download(&y)?, [11, 12, 13]);
//! # Ok::<(), hipspv::Error>(())
//! ```
//!
//! # Safety
//!
//! Only launches and raw handles are `unsafe`. Work on a [`Buffer`] happens in the order that
//! the program asks for it, whichever streams and threads it uses, and a buffer that is dropped
//! outlives the kernels that use it.
//!
//! # Features
//!
//! - `opencl` (default): run SPIR-V on OpenCL drivers, without chipStar.
//! - `half`: convert [`Half`] and [`Bfloat16`] to and from the `half` crate's types.

#[doc(hidden)]
pub mod abi;
mod backend;
mod device;
mod error;
mod event;
mod exit;
mod fault;
mod fork;
mod frames;
mod host;
mod lanes;
mod launch;
mod ledger;
mod memory;
mod module;
mod properties;
mod quarantine;
mod report;
mod selection;
mod stream;
mod sync;
mod transfer;
mod types;
mod variable;

pub use bytemuck;
pub use hipspv_format::fault::Fault;
pub use hipspv_format::target::Target;

pub use crate::device::Device;
pub use crate::error::{Error, Result};
pub use crate::event::Event;
pub use crate::launch::{Dim3, Extent, Launch, Limit};
pub use crate::memory::{
    Buffer, ConstPointer, ConstVoidPointer, DevicePtr, InPlace, MutPointer, MutVoidPointer, Null,
    PinnedBuffer, Slice, SliceMut,
};
pub use crate::module::modules;
pub use crate::properties::{Backend, DeviceKind, Properties};
pub use crate::report::{Problem, Runtime, runtimes};
pub use crate::stream::Stream;
pub use crate::types::half::{Bfloat16, Bfloat162, Half, Half2};
pub use crate::types::vector;
pub use crate::variable::Variable;

/// Includes the bindings that `hipspv_build::Build::compile` wrote under the same name.
///
/// ```text
/// mod kernels { hipspv::include_kernels!("kernels"); }
/// ```
#[macro_export]
macro_rules! include_kernels {
    ($name:literal) => {
        ::core::include!(::core::concat!(::core::env!("OUT_DIR"), "/", $name, ".rs"));
    };
}

/// Where this crate was built from, for the dependencies that `cargo hipspv new` writes.
#[doc(hidden)]
pub const SOURCE_FOLDER: &str = env!("CARGO_MANIFEST_DIR");
