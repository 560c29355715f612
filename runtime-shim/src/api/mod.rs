//! The Rust API: devices and their choice, streams, buffers and launches.

mod device;
mod error;
mod event;
mod fault;
mod frames;
mod kernel;
mod lanes;
mod launch;
mod ledger;
mod loading;
mod memory;
mod owned_module;
mod programs;
mod report;
mod runtimes;
mod selection;
mod stream;
mod transfer;
mod variable;
mod wait;

pub use self::device::Device;
pub use self::error::{Error, Result};
pub use self::event::Event;
pub(crate) use self::fault::{Point, Scope};
pub use self::kernel::Kernel;
pub use self::launch::{Launch, Limit};
pub(crate) use self::ledger::{HOST_MEMORY, Ledger};
pub use self::memory::*;
pub use self::owned_module::OwnedModule;
pub(crate) use self::programs::Loaded;
pub use self::report::Runtime;
pub(crate) use self::runtimes::devices_of;
pub use self::runtimes::runtimes;
pub use self::stream::Stream;
pub use self::variable::{Variable, variable};
