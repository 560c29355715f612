//! What has to be done on LLVM's assembly, before or beside the SPIR-V backend.

mod atomics;
mod bits;
mod classify;
mod editor;
mod instruction;
mod locate;
mod maths;
mod narrow;
mod overflow;
mod relocate;
mod repair;
mod restrict;
mod syntax;
mod types;
mod vectors;
mod widen;

pub(super) use self::locate::locate;
pub(super) use self::relocate::KERNEL as RELOCATING_KERNEL;
pub(crate) use self::repair::{repair, repair_for_amd};
pub(crate) use self::restrict::without_restrict;
