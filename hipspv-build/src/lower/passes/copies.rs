//! Makes small copies safe for overlapping memory.
//!
//! LLVM's backend writes a short `memmove` as a plain copy, which drivers take for `memcpy`. The
//! two can no longer be told apart, so both go through a temporary. Drivers remove it where they
//! can prove that it is not needed.

use spirv::{Decoration, Op, StorageClass};

use crate::lower::ir::{Globals, Instruction, Ir};

/// The backend makes a loop of any longer `memmove`.
const LONGEST: u64 = 64;

pub(super) fn run(module: &mut Ir) {
    let Ir {
        globals, functions, ..
    } = module;
    for function in functions {
        if !function
            .instructions()
            .any(|it| overlapping_size(globals, it).is_some())
        {
            continue;
        }
        function.rewrite(globals, |builder, mut it| {
            if let Some(size) = overlapping_size(builder.globals, &it) {
                let byte = builder.globals.int_type(8);
                let bytes = builder.globals.array_type(byte, size);
                let temporary = builder.local(bytes);
                // The copy may promise any alignment for both of its ends.
                builder
                    .globals
                    .decorate(temporary, Decoration::Alignment, &[LONGEST as u32]);
                let mut first = it.clone();
                (first.args[0], it.args[1]) = (temporary, temporary);
                builder.push(first);
            }
            builder.push(it);
        });
    }
}

/// The size of a copy that may have been a `memmove`.
fn overlapping_size(globals: &Globals, instruction: &Instruction) -> Option<u64> {
    let (Op::CopyMemorySized, &[target, source, size, ..]) =
        (instruction.op, &instruction.args[..])
    else {
        return None;
    };
    let class = |pointer| {
        globals
            .pointer(globals.type_of(pointer))
            .map(|(class, _)| class)
    };
    let (target, source) = (class(target)?, class(source)?);
    let may_overlap = source != StorageClass::UniformConstant
        && (target == source || [target, source].contains(&StorageClass::Generic));
    globals
        .int_value(size)
        .filter(|size| may_overlap && (1..=LONGEST).contains(size))
}
