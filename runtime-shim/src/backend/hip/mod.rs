//! The HIP backend: ROCm's `libamdhip64` and chipStar's `libCHIP`.

mod chipstar;
mod code_object;
mod device;
mod driver;
mod ffi;
mod first_values;
mod pinned;
mod program;
mod registrar;
mod rocm;
mod runtime;
mod start;
mod tailoring;

pub(crate) use self::device::HipDevice;
pub(crate) use self::program::can_fault;
pub(crate) use self::registrar::Registrar;
pub(crate) use self::runtime::Hip;
pub(crate) use self::start::devices_of;
pub(super) use self::start::{discover_chipstar, discover_rocm};
