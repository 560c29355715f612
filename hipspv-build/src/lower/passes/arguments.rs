//! Gives kernels parameters that every runtime and driver measures the same way.
//!
//! A `bool` becomes a byte. A struct becomes plain words: chipStar works out its size without
//! packing or tail padding, and drivers may copy it member by member, which loses the other
//! members of a union. If the arguments exceed what OpenCL promises, the largest travel in a buffer.

use spirv::{Decoration, FunctionParameterAttribute as Attribute, Op, StorageClass};

use crate::lower::Error;
use crate::lower::error::Construct;
use crate::lower::ir::{Builder, Function, Globals, Id, Ir};

/// The least `CL_DEVICE_MAX_PARAMETER_SIZE`, less the pointer to dynamic shared memory.
const ROOM: u64 = 1024 - POINTER;
const POINTER: u64 = 8;

pub(super) fn run(module: &mut Ir) -> Result<(), Error> {
    let kernels = module.kernel_functions();
    let mut annotations = Vec::new();
    for kernel in module
        .functions
        .iter_mut()
        .filter(|it| kernels.contains(&it.id))
    {
        let globals = &mut module.globals;
        let name = globals.name(kernel.id).to_owned();
        let spilled = choose_spilled(globals, &kernel.parameters)
            .ok_or_else(|| Construct::OversizedArguments.in_function(&name))?;
        if !spilled.is_empty() {
            let entry =
                |&index: &usize| size(globals, kernel.parameters[index]) << 16 | index as u64;
            let entries: Vec<u64> = spilled.iter().map(entry).collect();
            annotations.push((
                format!("__chip_spilled_args_{name}"),
                globals.int_array(32, &entries),
            ));
        }
        convert(kernel, globals, &spilled);
    }
    annotations
        .into_iter()
        .for_each(|(name, value)| module.annotate(&name, value));
    Ok(())
}

fn size(globals: &Globals, parameter: Id) -> u64 {
    let by_value = globals.has_attribute(parameter, Attribute::ByVal);
    globals.size_of(if by_value {
        globals.pointee_of(parameter)
    } else {
        globals.type_of(parameter)
    })
}

/// The positions of the parameters to pass in a buffer, if any choice makes the rest fit.
fn choose_spilled(globals: &Globals, parameters: &[Id]) -> Option<Vec<usize>> {
    let mut sizes: Vec<u64> = parameters.iter().map(|&it| size(globals, it)).collect();
    let total = |sizes: &[u64]| {
        sizes.iter().fold(0_u64, |end, &size| {
            end.next_multiple_of(word_size(size)) + size
        })
    };
    let mut spilled = Vec::new();
    while total(&sizes) > ROOM {
        let structs =
            (0..sizes.len()).filter(|&it| globals.has_attribute(parameters[it], Attribute::ByVal));
        // The annotation has 16 bits for a size.
        let largest = structs
            .max_by_key(|&it| sizes[it])
            .filter(|&it| (POINTER + 1..=0xffff).contains(&sizes[it]))?;
        sizes[largest] = POINTER;
        spilled.push(largest);
    }
    Some(spilled)
}

/// The widest integer, in bytes, that `size` is a multiple of.
pub(super) fn word_size(size: u64) -> u64 {
    1 << size.trailing_zeros().min(3)
}

fn convert(kernel: &mut Function, globals: &mut Globals, spilled: &[usize]) {
    let mut parameters = kernel.parameters.clone();
    kernel.prepend(globals, |builder| {
        for (index, parameter) in parameters.iter_mut().enumerate() {
            let old = *parameter;
            let (new, value) = if builder.globals.has_attribute(old, Attribute::ByVal) {
                receive_struct(builder, old, spilled.contains(&index))
            } else if builder.globals.type_of(old) == builder.globals.bool_type() {
                let byte = builder.globals.int_type(8);
                let new = builder.globals.value(byte);
                (new, builder.is_nonzero(new))
            } else {
                continue;
            };
            builder.assign(old, value);
            *parameter = new;
        }
    });
    kernel.parameters = parameters;
}

/// Returns the new parameter, and the pointer that stands for `old`.
fn receive_struct(builder: &mut Builder<'_>, old: Id, is_spilled: bool) -> (Id, Id) {
    let globals = &mut *builder.globals;
    let (ty, alignment) = (globals.pointee_of(old), globals.alignment_at(old));
    let size = globals.size_of(ty);
    let word = globals.int_type(word_size(size) as u32 * 8);
    let new = if is_spilled {
        let pointer = globals.pointer_type(StorageClass::CrossWorkgroup, word);
        globals.value(pointer)
    } else {
        let words = globals.array_type(word, size / word_size(size));
        let holder = globals.intern(Op::TypeStruct, 0, &[words]);
        let pointer = globals.pointer_type(StorageClass::Function, holder);
        let new = globals.value(pointer);
        globals.decorate(new, Decoration::FuncParamAttr, &[Attribute::ByVal as u32]);
        globals.decorate(new, Decoration::FuncParamAttr, &[Attribute::NoWrite as u32]);
        globals.decorate(new, Decoration::Alignment, &[word_size(size) as u32]);
        new
    };
    // On a CPU, the threads of a block may share one copy of the arguments.
    if is_spilled || alignment > word_size(size) || !globals.has_attribute(old, Attribute::NoWrite)
    {
        (new, builder.local_copy(ty, alignment, new))
    } else {
        (new, builder.point_to(new, ty))
    }
}
