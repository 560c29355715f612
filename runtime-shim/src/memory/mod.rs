//! Memory that kernels and copies use, and the bookkeeping that keeps its use in order.

mod allocation;
mod argument;
mod buffer;
mod pinned;
mod pointer;
mod slice;
mod usage;

pub use self::argument::{
    ConstPointer, ConstVoidPointer, InPlace, MutPointer, MutVoidPointer, Null,
};
pub use self::buffer::Buffer;
pub use self::pinned::PinnedBuffer;
pub use self::pointer::DevicePtr;
pub use self::slice::{Slice, SliceMut};
pub(crate) use self::usage::{Access, Owner};
