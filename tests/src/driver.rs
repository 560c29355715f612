//! What kernels run on.

use std::process::Command;

use crate::tools::{self, Prefix};

/// A runtime and the CPU device under it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Driver {
    /// PoCL, through the OpenCL backend.
    Pocl,
    /// Intel's CPU driver, through the OpenCL backend.
    Intel,
    /// PoCL, through the `libCHIP` of [`tools::chipstar`].
    ChipStar,
}

impl Driver {
    /// The drivers that every machine has.
    pub const OPENCL: [Self; 2] = [Self::Pocl, Self::Intel];

    /// Makes `command` run its kernels on this driver, and on no other.
    pub fn select(self, command: &mut Command) -> &mut Command {
        let vendors = "etc/OpenCL/vendors";
        let (backend, vendors) = match self {
            Self::Pocl => ("opencl", tools::toolchain(vendors)),
            Self::Intel => ("opencl", Prefix::Intel.join(vendors)),
            Self::ChipStar => {
                command.env("HIP_PATH", tools::chipstar());
                command.envs([("CHIP_BE", "opencl"), ("CHIP_DEVICE_TYPE", "cpu")]);
                ("chipstar", tools::toolchain(vendors))
            }
        };
        command
            .env("HIPSPV_BACKEND", backend)
            .env("OCL_ICD_VENDORS", vendors)
    }
}
