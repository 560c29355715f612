//! `__device__` and `__constant__` variables, in chipStar's convention.
//!
//! OpenCL gives the host no way to a module's variables. So the runtime allocates each one that
//! has external linkage, and the module holds a pointer to it. `__chip_var_info_NAME` reports
//! size and alignment, `__chip_var_bind_NAME` sets the pointer, and `__chip_reset_non_symbols`
//! then gives every variable its first value: one kernel, since drivers compile each separately.

use std::collections::HashSet;

use spirv::{Decoration, Op, StorageClass};

use super::{addresses, initializers};
use crate::lower::ir::{Globals, Id, Instruction, Ir, Substitution};
use crate::lower::llvm::RELOCATING_KERNEL;

pub(super) fn run(module: &mut Ir) {
    let globals = &module.globals;
    let exported = globals.exported.iter().copied();
    let symbols: Vec<Id> = exported.filter(|&id| is_symbol(globals, id)).collect();
    // A runtime looks at the fault record after every wait, so it is only there if it is used.
    let kept = symbols
        .iter()
        .copied()
        .filter(|&id| globals.name(id) != "__hipspv_fault");
    let live = globals.closure(
        module
            .instructions()
            .flat_map(Instruction::operands)
            .chain(kept),
    );
    let symbols: HashSet<Id> = symbols.into_iter().collect();
    let needs_storing = |it: &&Instruction| {
        globals.is_variable_in(it.id, StorageClass::CrossWorkgroup)
            && (symbols.contains(&it.id)
                || !globals.has(it.id, Decoration::Constant)
                || it.args.get(1).is_some_and(|&value| {
                    addresses::is_address(globals, value)
                        || initializers::is_too_long(globals, value)
                }))
    };
    let variables: Vec<Instruction> = live.into_iter().filter(needs_storing).cloned().collect();
    if variables.is_empty() {
        return;
    }

    let relocating = module
        .kernels
        .extract_if(.., |kernel| kernel.name == RELOCATING_KERNEL)
        .last();
    let relocating = relocating.map(|kernel| kernel.function);
    module
        .modes
        .retain(|(function, _)| Some(*function) != relocating);

    let mut pointers = Substitution::new();
    for variable in &variables {
        if symbols.contains(&variable.id) {
            pointers.insert(variable.id, add_pointer(module, variable));
        } else {
            clear(&mut module.globals, variable);
        }
    }
    module.add_kernel("__chip_reset_non_symbols".to_owned(), &[], |builder, _| {
        for variable in &variables {
            let Some(&value) = variable.args.get(1) else {
                continue;
            };
            // Clang's own registration leaves out the variables that only device code names.
            let address = builder.address(variable.id);
            let is_bound = builder.is_nonzero(address);
            builder.when(is_bound, |builder| {
                initializers::store(builder, variable.id, value)
            });
        }
        if let Some(function) = relocating {
            let void = builder.globals.intern(Op::TypeVoid, 0, &[]);
            builder.emit(Op::FunctionCall, void, &[function]);
        }
    });
    for function in &mut module.functions {
        let moved = |_: &Globals, id| pointers.contains_key(&id);
        function.compute_on_entry(&mut module.globals, moved, |builder, id| {
            builder.load(pointers[&id])
        });
    }
}

/// Has each function name a variable in global memory only once, in a copy of its address. For a
/// driver that has no such variables, the runtime can then put in addresses of its own.
pub(super) fn make_movable(module: &mut Ir) {
    let is_global =
        |globals: &Globals, id| globals.is_variable_in(id, StorageClass::CrossWorkgroup);
    for function in &mut module.functions {
        function.compute_on_entry(&mut module.globals, is_global, |builder, id| {
            builder.emit(Op::CopyObject, builder.globals.type_of(id), &[id])
        });
    }
}

/// Whether `id`, which is exported, is a variable that the host may ask for by name.
fn is_symbol(globals: &Globals, id: Id) -> bool {
    // The compiler's own lists, tables of virtual functions, statics in functions, and their guards.
    const PRIVATE: [&str; 6] = ["llvm.", "__hip_cuid_", "__clang_gpu_", "_ZT", "_ZZ", "_ZG"];
    globals.is_variable_in(id, StorageClass::CrossWorkgroup)
        && !PRIVATE
            .iter()
            .any(|prefix| globals.name(id).starts_with(prefix))
}

/// Leaves a variable in the module, but as writable zeros.
fn clear(globals: &mut Globals, variable: &Instruction) {
    let zeros = globals.intern(Op::ConstantNull, globals.pointee_of(variable.id), &[]);
    globals.define(Instruction {
        args: vec![variable.args[0], zeros],
        ..*variable
    });
    globals
        .decorations_mut(variable.id)
        .retain(|words| words[0] != Decoration::Constant as u32);
}

/// Adds the pointer that stands for `variable`, and the kernels that describe and set it.
fn add_pointer(module: &mut Ir, variable: &Instruction) -> Id {
    let globals = &mut module.globals;
    let name = globals.name(variable.id).to_owned();
    let null = globals.intern(Op::ConstantNull, variable.ty, &[]);
    let pointer = globals.variable(StorageClass::CrossWorkgroup, variable.ty, Some(null));
    globals.names.insert(pointer, format!("__chip_var_{name}"));

    let has_own_initializing_kernel = 0;
    let size = globals.size_of(globals.pointee_of(variable.id));
    let facts = [
        size,
        globals.alignment_at(variable.id),
        has_own_initializing_kernel,
    ];
    let long = globals.int_type(64);
    let buffer = globals.pointer_type(StorageClass::CrossWorkgroup, long);
    module.add_kernel(
        format!("__chip_var_info_{name}"),
        &[buffer],
        |builder, parameters| {
            for (index, fact) in (0..).zip(facts) {
                let [index, fact] = [index, fact].map(|value| builder.globals.int(64, value));
                let slot = builder.element(parameters[0], long, index);
                builder.store(slot, fact);
            }
        },
    );
    module.add_kernel(
        format!("__chip_var_bind_{name}"),
        &[buffer],
        |builder, parameters| {
            let memory = builder.point_to(parameters[0], builder.globals.pointee_of(variable.id));
            builder.store(pointer, memory);
        },
    );
    pointer
}
