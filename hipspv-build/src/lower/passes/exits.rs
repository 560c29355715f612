//! Ends a thread that has failed an assertion or aborted.

use spirv::Op;

use crate::lower::ir::{Globals, Instruction, Ir};

/// What `diagnostics.h` calls once it has recorded the fault. Nothing defines it.
const EXIT: &str = "__hipspv_exit_thread";

pub(super) fn is_exit(globals: &Globals, instruction: &Instruction) -> bool {
    instruction
        .callee()
        .is_some_and(|callee| globals.name(callee) == EXIT)
}

/// Turns each exit into a return. They are all in kernels by now.
pub(super) fn run(module: &mut Ir) {
    let Ir {
        globals, functions, ..
    } = module;
    functions.retain(|function| globals.name(function.id) != EXIT);
    for function in functions {
        if !function.instructions().any(|it| is_exit(globals, it)) {
            continue;
        }
        function.rewrite(globals, |builder, it| {
            if !is_exit(builder.globals, &it) {
                return builder.push(it);
            }
            builder.effect(Op::Return, &[]);
            let unreachable = builder.globals.fresh_id();
            builder.start(unreachable);
        });
        function.sort_blocks();
    }
}
