//! All that differs between vendors: one file for each [`Pipeline`](crate::toolchain::Pipeline).

mod amd;
mod amd_code_object;
mod amd_spirv;
mod builtin_spirv;
mod chipstar;
mod recipe;
mod spirv;

pub(super) use self::recipe::{Reading, recipe};
