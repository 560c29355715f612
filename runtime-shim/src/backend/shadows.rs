//! The kernels that the build adds to SPIR-V to look after its variables.

use hipspv_format::spirv;

/// The shadow kernels that give the variables of `module` their first values, in order.
pub(super) fn initializers(module: &spirv::Module) -> Vec<String> {
    let variables = module.variables.iter().filter(|v| v.has_initializer);
    let of_each = variables.map(|variable| [spirv::INIT_PREFIX, &variable.name].concat());
    let of_the_rest = module.has_reset_kernel.then(|| spirv::RESET_KERNEL.into());
    of_each.chain(of_the_rest).collect()
}
