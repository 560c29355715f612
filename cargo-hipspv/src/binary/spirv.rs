//! The kernels of a SPIR-V module.

use anyhow::Result;
use hipspv_format::spirv::{Module, Parameter};

use super::kernel::{Argument, ArgumentKind, Kernel};

pub(super) fn kernels(data: &[u8]) -> Result<Vec<Kernel>> {
    let kernels = Module::read(data)?.kernels.into_iter().map(|kernel| {
        let arguments = kernel.parameters.iter().filter_map(argument).collect();
        Kernel::new(kernel.name, arguments, kernel.static_shared_memory)
    });
    Ok(kernels.collect())
}

/// The argument as the source has it.
fn argument(parameter: &Parameter) -> Option<Argument> {
    let (kind, size) = match *parameter {
        Parameter::Pointer | Parameter::Opaque => (ArgumentKind::Pointer, 8),
        Parameter::Value { size } | Parameter::Spilled { size } => (ArgumentKind::Value, size),
        Parameter::DynamicShared => return None,
    };
    Some(Argument { kind, size })
}
