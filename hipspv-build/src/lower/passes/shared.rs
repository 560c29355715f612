//! `extern __shared__`: all such arrays are one more kernel parameter, sized at the launch.

use spirv::{Op, StorageClass};

use crate::lower::ir::{Globals, Id, Instruction, Ir};

pub(super) fn run(module: &mut Ir) {
    let Ir {
        globals, functions, ..
    } = module;
    // Shared memory has no initial value, but compilers give it an undefined one.
    let is_initialized = |it: &&Instruction| {
        globals.is_variable_in(it.id, StorageClass::Workgroup) && it.args.len() > 1
    };
    for variable in globals
        .definitions()
        .filter(is_initialized)
        .cloned()
        .collect::<Vec<_>>()
    {
        globals.define(Instruction::new(
            Op::Variable,
            variable.ty,
            variable.id,
            &variable.args[..1],
        ));
    }
    for kernel in functions {
        let mut parameter = None;
        kernel.compute_on_entry(globals, is_dynamic, |builder, array| {
            let memory = *parameter.get_or_insert_with(|| new_parameter(builder.globals));
            builder.point_to(memory, builder.globals.pointee_of(array))
        });
        kernel.parameters.extend(parameter);
    }
}

fn is_dynamic(globals: &Globals, id: Id) -> bool {
    globals.is_variable_in(id, StorageClass::Workgroup) && globals.is_imported(id)
}

/// Drivers align the memory for the type that it holds, so that is one as strict as `double4`.
fn new_parameter(globals: &mut Globals) -> Id {
    let long = globals.int_type(64);
    let unit = globals.intern(Op::TypeVector, 0, &[long, 4]);
    let pointer = globals.pointer_type(StorageClass::Workgroup, unit);
    globals.value(pointer)
}
