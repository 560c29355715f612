//! Makes a subgroup a warp. Otherwise the driver picks its size, kernel by kernel.

use spirv::{BuiltIn, Capability, ExecutionMode, Op, Scope};

use crate::lower::ir::{Globals, Instruction, Ir};

/// `warpSize` in the built-in headers.
const WARP_SIZE: u32 = 32;

pub(super) fn run(module: &mut Ir) {
    let users = module.functions_reaching(|it| depends_on_warp(&module.globals, it));
    for kernel in module
        .kernels
        .iter()
        .filter(|kernel| users.contains(&kernel.function))
    {
        module.modes.push((
            kernel.function,
            vec![ExecutionMode::SubgroupSize as u32, WARP_SIZE],
        ));
        module.capabilities.insert(Capability::SubgroupDispatch);
    }
}

fn depends_on_warp(globals: &Globals, instruction: &Instruction) -> bool {
    use BuiltIn::*;
    let op = instruction.op;
    let has_scope = op == Op::ControlBarrier
        || (Op::GroupAll..=Op::GroupSMax).contains(&op)
        || (Op::GroupNonUniformElect..=Op::GroupNonUniformQuadSwap).contains(&op);
    let describes_warp = |it| {
        (SubgroupSize..=SubgroupLocalInvocationId).contains(&it)
            || (SubgroupEqMask..=SubgroupLtMask).contains(&it)
    };
    has_scope && globals.int_value(instruction.args[0]) == Some(Scope::Subgroup as u64)
        || (Op::SubgroupShuffleINTEL..=Op::SubgroupShuffleXorINTEL).contains(&op)
        || instruction
            .operands()
            .filter_map(|id| globals.built_in(id))
            .any(describes_warp)
}
