//! The little that has to be done on LLVM's assembly, before or beside the SPIR-V backend.

mod classify;
mod locate;
mod overflow;
mod relocate;
mod repair;
mod syntax;
mod widen;

pub(super) use self::locate::locate;
pub(super) use self::relocate::KERNEL as RELOCATING_KERNEL;
pub(crate) use self::repair::repair;
