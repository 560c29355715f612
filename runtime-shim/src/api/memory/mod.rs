//! Memory that kernels and copies use, and the bookkeeping that keeps its use in order.

mod allocation;
mod arg;
mod argument;
mod buffer;
mod pinned;
mod slice;
mod usage;

pub use self::arg::Arg;
pub use self::argument::{ConstPointer, ConstVoidPointer, MutPointer, MutVoidPointer, Null};
pub use self::buffer::Buffer;
pub use self::pinned::PinnedBuffer;
pub use self::slice::{InPlace, Slice, SliceMut};
