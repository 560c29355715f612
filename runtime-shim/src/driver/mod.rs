//! The interface that every backend implements, and the plain data that crosses it.

mod discovery;
mod error;
mod geometry;
mod handles;
pub(crate) mod hip_abi;
mod image;
mod interface;
mod owned_event;
mod pointer;
mod properties;

pub(crate) use self::discovery::Discovery;
pub use self::discovery::Problem;
pub(crate) use self::error::{DriverError, LoadError, Result, refuse_after_fork};
pub use self::geometry::{Dim3, Extent};
pub(crate) use self::geometry::{Geometry, KernelLimits};
pub(crate) use self::handles::{
    ALLOCATION_ALIGNMENT, Completion, Memory, NullStreamOrder, RawEvent, RawStream, Region,
    Sharing, Timing,
};
pub(crate) use self::image::{best_image, image_for};
pub(crate) use self::interface::{Driver, Emulation, Function, HostCall, Program};
pub(crate) use self::owned_event::OwnedEvent;
pub use self::pointer::DevicePtr;
pub use self::properties::{Backend, DeviceKind, Properties};
