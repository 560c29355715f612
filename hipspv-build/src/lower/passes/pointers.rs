//! Lets drivers and runtimes see where pointers come from.

use std::collections::HashMap;

use spirv::{Decoration, FunctionParameterAttribute as Attribute, Op, StorageClass};

use crate::lower::ir::{Id, Instruction, Ir};

/// Turns a global pointer's trip through an integer back into a cast. Clang sends every pointer
/// argument that way, which hides its address space and its `__restrict__` from the driver.
pub(super) fn run(module: &mut Ir) {
    for function in &mut module.functions {
        let globals = &module.globals;
        let is_global_address = |it: &&Instruction| {
            it.op == Op::ConvertPtrToU
                && globals.int_bits(it.ty) == Some(64)
                && matches!(
                    globals.pointer(globals.type_of(it.args[0])),
                    Some((StorageClass::CrossWorkgroup, _))
                )
        };
        let addresses = function.instructions().filter(is_global_address);
        let sources: HashMap<Id, Id> = addresses.map(|it| (it.id, it.args[0])).collect();
        if sources.is_empty() {
            continue;
        }
        function.rewrite(&mut module.globals, |builder, mut it| {
            if it.op == Op::ConvertUToPtr
                && let Some(&source) = sources.get(&it.args[0])
                && let Some((StorageClass::Generic, pointee)) = builder.globals.pointer(it.ty)
            {
                it.op = Op::PtrCastToGeneric;
                it.args[0] = builder.point_to(source, pointee);
            }
            builder.push(it);
        });
    }
}

/// Takes `__restrict__` off the parameters of kernels whose threads meet. A GPU's driver would
/// move accesses through them across a barrier.
pub(super) fn share(module: &mut Ir) {
    let meets = |it: &Instruction| it.op == Op::ControlBarrier;
    let restrict = [Decoration::FuncParamAttr as u32, Attribute::NoAlias as u32];
    for kernel in module
        .functions
        .iter()
        .filter(|it| it.instructions().any(meets))
    {
        for &parameter in &kernel.parameters {
            module
                .globals
                .decorations_mut(parameter)
                .retain(|it| *it != restrict);
        }
    }
}

/// Says so if kernels reach global memory through their pointer arguments alone. A runtime then
/// need not tell the driver of every allocation at each launch.
pub(super) fn annotate(module: &mut Ir) {
    let globals = &module.globals;
    let is_pointer = |ty| globals.pointer(ty).is_some();
    let finds_pointer = |it: &Instruction| match it.op {
        Op::Load | Op::AtomicLoad | Op::AtomicExchange | Op::AtomicCompareExchange => {
            is_pointer(it.ty)
        }
        Op::ConvertUToPtr | Op::CompositeExtract => is_pointer(it.ty),
        Op::Bitcast => is_pointer(it.ty) && !is_pointer(globals.type_of(it.args[0])),
        _ => false,
    };
    if !module.instructions().any(finds_pointer) {
        let yes = module.globals.int(8, 1);
        module.annotate("__chip_module_has_no_IGBAs", yes);
    }
}
