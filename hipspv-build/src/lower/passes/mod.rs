//! The passes, and their order.

mod addresses;
mod arguments;
mod arithmetic;
mod contraction;
mod copies;
mod demote;
mod divergence;
mod exits;
mod fences;
mod initializers;
mod inline;
mod integers;
mod operands;
mod phis;
mod pointers;
mod printf;
mod prune;
mod refuse;
mod retype;
mod rounds;
mod shared;
mod subgroups;
mod switches;
mod twins;
mod unrepaired;
mod variables;
mod vectoriser;
mod whole_loops;

use spirv::{Capability, Op, Scope, StorageClass};

use super::Error;
use super::ir::{Globals, Instruction, Ir};

pub(super) fn run(module: &mut Ir) -> Result<(), Error> {
    // Mend what the compiler got wrong, and keep only what a device can do.
    unrepaired::check(module)?;
    addresses::gather(module);
    operands::run(module);
    prune::run(module)?;
    refuse::run(module)?;
    phis::run(module);
    arithmetic::run(module);
    contraction::run(module);
    copies::run(module);
    fences::run(module);
    integers::run(module)?;
    retype::run(module);
    addresses::compute(module);
    pointers::run(module);

    // From here on, all that involves a whole block of threads is in the kernels themselves.
    inline::run(module, concerns_kernel);
    prune::run(module)?;
    exits::run(module);
    printf::run(module)?;
    let twins = twins::make(module);
    pointers::share(module);
    rounds::run(module);
    subgroups::run(module);
    switches::run(module);
    whole_loops::run(module, &twins);
    let twins = twins::add(module, twins);
    vectoriser::run(module, &twins);

    // Give kernels and variables the shape that runtimes expect.
    arguments::run(module)?;
    shared::run(module);
    variables::run(module);
    twins::separate(module, &twins);
    variables::make_movable(module);
    pointers::annotate(module);
    rename_functions(module);
    drop_extensions(module);
    Ok(())
}

/// The compiler is allowed extensions only so that it neither crashes nor guesses. By now, what it
/// used them for has been rewritten or refused, and a module is written without any.
fn drop_extensions(module: &mut Ir) {
    let extended = [
        Capability::ArbitraryPrecisionIntegersALTERA,
        Capability::AsmINTEL,
        Capability::BitInstructions,
        Capability::FloatControls2,
        Capability::FPFastMathModeINTEL,
        Capability::FunctionPointersINTEL,
        Capability::IndirectReferencesINTEL,
        Capability::LongCompositesINTEL,
        Capability::VariableLengthArrayINTEL,
    ];
    module.capabilities.retain(|it| !extended.contains(it));
}

/// Drivers take a function for one of their own if its name is, such as `clamp(float, ...)`.
/// They also take two functions of one name for the same, and the translator makes such pairs.
fn rename_functions(module: &mut Ir) {
    let kernels = module.kernel_functions();
    for function in module
        .functions
        .iter()
        .filter(|it| !kernels.contains(&it.id))
    {
        let name = module.globals.names.entry(function.id).or_default();
        name.insert_str(0, &format!("device.{}.", function.id));
    }
}

/// Whether `instruction` is a barrier for the whole block.
fn is_barrier(globals: &Globals, instruction: &Instruction) -> bool {
    instruction.op == Op::ControlBarrier
        && globals.int_value(instruction.args[0]) == Some(Scope::Workgroup as u64)
}

/// Whether a later pass has to see `instruction` together with the kernel that runs it.
fn concerns_kernel(globals: &Globals, instruction: &Instruction) -> bool {
    is_barrier(globals, instruction)
        || twins::is_warp_operation(globals, instruction)
        || exits::is_exit(globals, instruction)
        || printf::is_call(instruction)
        || instruction
            .operands()
            .any(|id| globals.is_variable_in(id, StorageClass::Workgroup))
}
