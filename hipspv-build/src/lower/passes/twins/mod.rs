//! Twins: kernels that run a block's threads themselves, for CPU drivers.
//!
//! Those drivers get barriers and subgroups wrong, and let no thread wait for another. So a kernel
//! whose threads cooperate gets a twin that asks none of this of them. It is launched as the kernel
//! is, but only the first work-item of each group does anything: it runs the whole block.
//!
//! The kernel is *cut* wherever a thread may have to let others go first. The code from one cut up
//! to the next ones is a *region*, and becomes a loop over the lanes of a warp, which the driver
//! can vectorise. A small scheduler picks the warp and the region.

mod cuts;
mod entry;
mod flatten;
mod frame;
mod interleave;
mod joins;
mod kept;
mod lockstep;
mod order;
mod origins;
mod region;
mod scheduler;
mod waiting;

use std::collections::BTreeSet;

use hipspv_format::spirv::EMULATED_PREFIX;
use spirv::{BuiltIn, Op};

pub(super) use self::cuts::is_warp_operation;
use self::cuts::{Cut, Cuts};
pub(super) use self::entry::separate;
use self::flatten::Callees;
use self::frame::Pool;
use self::origins::Origins;
use self::waiting::Loops;
use super::inline;
use crate::lower::ir::{Builder, Function, Globals, Id, Instruction, Ir, Kernel};

/// A kernel's twin, which is not yet part of the module.
pub(super) struct Twin {
    pub kernel: Id,
    function: Function,
    pool: Option<Pool>,
}

/// Makes the twins. Barriers, warp operations and shared variables must be in the kernels by now.
pub(super) fn make(module: &mut Ir) -> Vec<Twin> {
    let kernels = module.kernel_functions();
    let callees = Callees::of(module);
    let globals = &mut module.globals;
    let block_size = globals.built_in_variable(BuiltIn::WorkgroupSize);
    let candidates = (module.functions.iter())
        .filter(|it| kernels.contains(&it.id) && callees.may_need_twin(it));
    let make_twin = |kernel: &Function| {
        let mut function = copy_of(globals, kernel);
        let origins = callees.flatten(globals, &module.functions, &mut function);
        let cuts = cut(globals, &mut function, &origins, &callees);
        if cuts.is_empty() && !callees.has_large_frame(kernel.id) {
            return None;
        }
        let pool = scheduler::run(globals, &mut function, cuts, &origins, block_size);
        Some(Twin {
            kernel: kernel.id,
            function,
            pool,
        })
    };
    candidates.filter_map(make_twin).collect()
}

/// Cuts `function` wherever its threads meet, keep in step or wait.
fn cut(
    globals: &mut Globals,
    function: &mut Function,
    origins: &Origins,
    callees: &Callees,
) -> Cuts {
    let loops = Loops::of(globals, function, origins, &callees.polling);
    let divergence = origins.divergence(globals, function);
    let in_step = lockstep::places(globals, function, origins, &loops, &divergence);
    let mut cuts = Cuts::default();
    cuts.split(globals, function, |globals, place, instruction| {
        let in_step = in_step.contains(&place).then_some(Cut::InStep);
        Cut::at(globals, instruction).or(in_step)
    });
    cuts.close_loops(globals, function, &loops.waiting);
    let apart = origins.divergence(globals, function).apart;
    interleave::cut(globals, function, &mut cuts, &apart);
    cuts
}

/// Makes the twins entry points of the module, and returns their IDs.
pub(super) fn add(module: &mut Ir, twins: Vec<Twin>) -> BTreeSet<Id> {
    let ids = twins.iter().map(|twin| twin.function.id).collect();
    for Twin {
        kernel,
        function,
        pool,
    } in twins
    {
        let name = module.globals.name(kernel).to_owned();
        if let Some(pool) = pool {
            pool.announce(module, &name);
        }
        let modes = module.modes.iter().filter(|(owner, _)| *owner == kernel);
        let modes = modes.filter(|(_, mode)| mode[0] != spirv::ExecutionMode::SubgroupSize as u32);
        let modes: Vec<_> = modes.map(|(_, mode)| (function.id, mode.clone())).collect();
        module.modes.extend(modes);

        let name = format!("{EMULATED_PREFIX}{name}");
        module.globals.names.insert(function.id, name.clone());
        module.kernels.push(Kernel {
            function: function.id,
            name,
        });
        module.functions.push(function);
    }
    ids
}

/// The same kernel under new IDs.
fn copy_of(globals: &mut Globals, kernel: &Function) -> Function {
    let parameters: Vec<Id> = (kernel.parameters.iter())
        .map(|&original| globals.value_like(original))
        .collect();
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
