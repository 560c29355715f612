//! Makes a subgroup a warp: 32 threads with consecutive numbers.
//!
//! Otherwise the driver picks the size of subgroups, kernel by kernel. It also picks which threads
//! share one, and cannot be told: on an Arc, they run along `y` in a block of 24 by 8. So a thread
//! gets its index from its place in the subgroups, and not from the driver.

use std::collections::{BTreeSet, HashMap};

use spirv::{BuiltIn, Capability, ExecutionMode, Op, Scope};

use super::inline;
use crate::lower::ir::{Builder, Function, Globals, Id, Instruction, Ir};

/// `warpSize` in the built-in headers.
const WARP_SIZE: u32 = 32;

pub(super) fn run(module: &mut Ir) {
    let users = module.functions_reaching(|it| depends_on_warp(&module.globals, it));
    let kernels = &users & &module.kernel_functions();
    if kernels.is_empty() {
        return;
    }
    let pinned = vec![ExecutionMode::SubgroupSize as u32, WARP_SIZE];
    (module.modes).extend(kernels.iter().map(|&kernel| (kernel, pinned.clone())));
    module.capabilities.insert(Capability::SubgroupDispatch);

    let readers = module.functions_reaching(|it| reads_thread_index(&module.globals, it));
    let callees = callees_among(module, &readers);
    let renumbered = &kernels & &readers;
    for kernel in (module.functions.iter_mut()).filter(|it| renumbered.contains(&it.id)) {
        inline::calls_to(&callees, &mut module.globals, kernel);
        renumber(&mut module.globals, kernel);
    }
}

/// Copies of those of `functions` that are called.
fn callees_among(module: &Ir, functions: &BTreeSet<Id>) -> HashMap<Id, Function> {
    let called: BTreeSet<Id> = module.instructions().filter_map(|it| it.callee()).collect();
    let wanted = |it: &&Function| called.contains(&it.id) && functions.contains(&it.id);
    let callees = module.functions.iter().filter(wanted);
    callees.map(|it| (it.id, it.clone())).collect()
}

fn reads_thread_index(globals: &Globals, instruction: &Instruction) -> bool {
    instruction.op == Op::Load
        && globals.built_in(instruction.args[0]) == Some(BuiltIn::LocalInvocationId)
}

/// Has `kernel` work out `threadIdx` on entry, and use that in place of the driver's.
fn renumber(globals: &mut Globals, kernel: &mut Function) {
    let entry = globals.fresh_id();
    let mut builder = Builder::new(globals, entry);
    let index = thread_index(&mut builder);
    builder.effect(Op::Branch, &[kernel.blocks[0].label]);
    let (locals, blocks) = builder.finish();
    for it in kernel.instructions_mut() {
        if reads_thread_index(globals, it) {
            (it.op, it.args) = (Op::CopyObject, vec![index]);
        }
    }
    kernel.locals.extend(locals);
    kernel.blocks.splice(..0, blocks);
}

/// The index that goes with the thread's place in the subgroups. That needs all subgroups but the
/// last to be full, as OpenCL promises. Intel's CPU driver starts a new one with each row, and
/// there the driver's own index stands.
fn thread_index(builder: &mut Builder<'_>) -> Id {
    let [index, block_size] = [BuiltIn::LocalInvocationId, BuiltIn::WorkgroupSize]
        .map(|which| builder.globals.built_in_variable(which));
    let [width, height, depth] = builder.axes(block_size).map(|it| builder.resize(it, 32));
    let rows = builder.binary(Op::IMul, height, depth);
    let threads = builder.binary(Op::IMul, width, rows);
    let rounded_up = builder.with_constant(Op::IAdd, threads, u64::from(WARP_SIZE) - 1);
    let warps = builder.with_constant(Op::UDiv, rounded_up, WARP_SIZE.into());
    let subgroups = read(builder, BuiltIn::NumSubgroups);
    let are_full = builder.compare(Op::IEqual, subgroups, warps);

    let of_driver = builder.load(index);
    let chosen = builder.local_with(of_driver);
    builder.when(are_full, |builder| {
        let warp = read(builder, BuiltIn::SubgroupId);
        let first = builder.with_constant(Op::IMul, warp, WARP_SIZE.into());
        let lane = read(builder, BuiltIn::SubgroupLocalInvocationId);
        let rank = builder.binary(Op::IAdd, first, lane);
        let axes = axes_of(builder, rank, width, height);
        let vector = builder.globals.type_of(of_driver);
        let own = builder.emit(Op::CompositeConstruct, vector, &axes);
        builder.store(chosen, own);
    });
    builder.load(chosen)
}

fn read(builder: &mut Builder<'_>, which: BuiltIn) -> Id {
    let variable = builder.globals.built_in_variable(which);
    builder.load(variable)
}

/// Where the thread with this rank is in a block of this width and height.
fn axes_of(builder: &mut Builder<'_>, rank: Id, width: Id, height: Id) -> [Id; 3] {
    let zero = builder.constant_like(rank, 0);
    let axes = [rank, zero, zero].map(|value| builder.local_with(value));
    // A GPU divides slowly, and most blocks have one row.
    let is_in_later_row = builder.compare(Op::UGreaterThanEqual, rank, width);
    builder.when(is_in_later_row, |builder| {
        let row = builder.binary(Op::UDiv, rank, width);
        let parts = [
            builder.binary(Op::UMod, rank, width),
            builder.binary(Op::UMod, row, height),
            builder.binary(Op::UDiv, row, height),
        ];
        for (axis, part) in axes.into_iter().zip(parts) {
            builder.store(axis, part);
        }
    });
    axes.map(|axis| {
        let part = builder.load(axis);
        builder.resize(part, 64)
    })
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
