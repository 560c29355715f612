//! Makes fences order all memory. Compilers name none for `__atomic_thread_fence` and its kin,
//! and a driver may then order none.

use spirv::{MemorySemantics, Op};

use crate::lower::ir::Ir;

const MEMORY: MemorySemantics =
    MemorySemantics::WORKGROUP_MEMORY.union(MemorySemantics::CROSS_WORKGROUP_MEMORY);

pub(super) fn run(module: &mut Ir) {
    let globals = &mut module.globals;
    let code = module.functions.iter_mut();
    let code = code.flat_map(|function| function.instructions_mut());
    for fence in code.filter(|it| it.op == Op::MemoryBarrier) {
        if let Some(semantics) = globals.int_value(fence.args[1]) {
            fence.args[1] = globals.int(32, semantics | u64::from(MEMORY.bits()));
        }
    }
}
