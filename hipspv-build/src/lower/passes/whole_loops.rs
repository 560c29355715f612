//! Keeps PoCL from adding barriers of its own to a kernel that has no twin.
//!
//! It adds them to any loop that it finds all threads to run alike, and then gets those barriers
//! wrong as it does others. It leaves a loop whole if only some threads may come to it. So the
//! kernel starts with a test of the thread's index, which every thread passes.

use spirv::{BuiltIn, Op};

use super::twins::Twin;
use crate::lower::ir::{Builder, Function, Ir};

pub(super) fn run(module: &mut Ir, twins: &[Twin]) {
    let looping = module.callers_of(Function::has_loop);
    let mut kernels = &module.kernel_functions() & &looping;
    for twin in twins {
        kernels.remove(&twin.kernel);
    }
    let globals = &mut module.globals;
    let variables = [BuiltIn::LocalInvocationId, BuiltIn::WorkgroupSize]
        .map(|which| globals.built_in_variable(which));
    for kernel in (module.functions.iter_mut()).filter(|it| kernels.contains(&it.id)) {
        let [entry, never] = [(); 2].map(|()| globals.fresh_id());
        let mut builder = Builder::new(globals, entry);
        let [index, size] = variables.map(|variable| builder.axes(variable)[0]);
        let is_in_block = builder.compare(Op::ULessThan, index, size);
        let start = kernel.blocks[0].label;
        builder.effect(Op::BranchConditional, &[is_in_block, start, never]);
        builder.start(never);
        builder.effect(Op::Return, &[]);
        kernel.blocks.splice(..0, builder.finish().1);
    }
}
