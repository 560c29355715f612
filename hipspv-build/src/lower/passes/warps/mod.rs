//! Warps for CPU drivers, whose subgroups cannot stand in for them.
//!
//! PoCL runs a subgroup operation as a barrier for the whole block, so one that only some warps
//! reach gives garbage. Intel's subgroups stop at the end of each row of a block. So a kernel with
//! warp operations gets a twin that needs no subgroups, and the runtime launches that on a CPU.
//!
//! The twin is a state machine. Each thread runs until it next has to meet others. Then all of them
//! pass the same two block barriers, between which it is settled who goes on and with what result.

mod loops;
mod round;
mod schedule;

use hipspv_format::spirv::EMULATED_PREFIX;
use spirv::{Op, Scope};

use super::{demote, inline};
use crate::lower::ir::{Builder, Function, Globals, Id, Instruction, Kernel, Module};

/// A point at which a thread waits for others.
#[derive(Clone, Copy, PartialEq)]
enum Meeting {
    Shuffle,
    Ballot,
    WarpBarrier,
    BlockBarrier,
}

impl Meeting {
    fn at(globals: &Globals, instruction: &Instruction) -> Option<Self> {
        match instruction.op {
            Op::GroupNonUniformShuffle => Some(Self::Shuffle),
            Op::GroupNonUniformBallot => Some(Self::Ballot),
            Op::ControlBarrier => match globals.int_value(instruction.args[0]) {
                Some(scope) if scope == Scope::Subgroup as u64 => Some(Self::WarpBarrier),
                _ => Some(Self::BlockBarrier),
            },
            _ => None,
        }
    }
}

pub(super) fn is_warp_operation(globals: &Globals, instruction: &Instruction) -> bool {
    Meeting::at(globals, instruction).is_some_and(|meeting| meeting != Meeting::BlockBarrier)
}

/// Makes a twin of each kernel that has warp operations, which must have been inlined into it.
pub(super) fn emulated_twins(module: &mut Module) -> Vec<Function> {
    let globals = &mut module.globals;
    let mut twins = Vec::new();
    for kernel in &module.functions {
        if !kernel
            .instructions()
            .any(|it| is_warp_operation(globals, it))
        {
            continue;
        }
        let mut twin = copy_of(globals, kernel);
        demote::phis(globals, &mut twin);
        loops::reconverge(globals, &mut twin);
        schedule::make_state_machine(globals, &mut twin);
        demote::values_between_blocks(globals, &mut twin);
        twin.sort_blocks();

        let name = format!("{EMULATED_PREFIX}{}", globals.name(kernel.id));
        globals.names.insert(twin.id, name);
        let modes = module
            .modes
            .iter()
            .filter(|(function, _)| *function == kernel.id);
        let modes: Vec<_> = modes.map(|(_, mode)| (twin.id, mode.clone())).collect();
        module.modes.extend(modes);
        twins.push(twin);
    }
    twins
}

/// Makes the twins entry points of the module.
pub(super) fn add(module: &mut Module, twins: Vec<Function>) {
    for twin in twins {
        let name = module.globals.name(twin.id).to_owned();
        module.kernels.push(Kernel {
            function: twin.id,
            name,
        });
        module.functions.push(twin);
    }
}

/// The same kernel under new IDs.
fn copy_of(globals: &mut Globals, kernel: &Function) -> Function {
    let copy_parameter = |&original: &Id| {
        let parameter = globals.value(globals.type_of(original));
        *globals.decorations_mut(parameter) = globals.decorations(original).to_vec();
        parameter
    };
    let parameters: Vec<Id> = kernel.parameters.iter().map(copy_parameter).collect();
    let [id, entry] = [(); 2].map(|()| globals.fresh_id());
    let call = Instruction::new(
        Op::FunctionCall,
        kernel.returns,
        0,
        &[&[kernel.id], &parameters[..]].concat(),
    );
    let mut builder = Builder::new(globals, entry);
    inline::expand(&mut builder, &call, kernel);
    builder.effect(Op::Return, &[]);
    let (locals, blocks) = builder.finish();
    Function {
        id,
        returns: kernel.returns,
        parameters,
        locals,
        blocks,
    }
}
