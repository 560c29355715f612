//! The calls that clang generates to carry a launch's configuration to the kernel's stub.

use std::cell::Cell;

use super::exports::exports;
use super::out::{Out, put};
use super::status::{Code, run};
use crate::driver::{Dim3, RawStream};

exports! {
    __hipPushCallConfiguration(_, _, _, _),
    __hipPopCallConfiguration(_, _, _, _),
}

/// What is between `<<<` and `>>>`.
type Configuration = (Dim3, Dim3, usize, RawStream);

/// How deep launches may be nested, each in the arguments of the last. A fixed array needs no
/// destructor, which would keep a shared library from being unloaded.
const NESTING: usize = 16;

thread_local! {
    static DEPTH: Cell<usize> = const { Cell::new(0) };
    static STACK: [Cell<Option<Configuration>>; NESTING] =
        const { [const { Cell::new(None) }; NESTING] };
}

extern "C" fn __hipPushCallConfiguration(
    grid: Dim3,
    block: Dim3,
    shared_memory: usize,
    stream: RawStream,
) -> Code {
    run(|| {
        let depth = DEPTH.get();
        let configuration = Some((grid, block, shared_memory, stream));
        STACK
            .with(|stack| stack.get(depth).map(|top| top.set(configuration)))
            .ok_or(Code::INVALID_CONFIGURATION)?;
        DEPTH.set(depth + 1);
        Ok(())
    })
}

extern "C" fn __hipPopCallConfiguration(
    grid: Out<'_, Dim3>,
    block: Out<'_, Dim3>,
    shared_memory: Out<'_, usize>,
    stream: Out<'_, RawStream>,
) -> Code {
    run(|| {
        let depth = DEPTH.get().saturating_sub(1);
        let top = STACK
            .with(|stack| stack[depth].take())
            .ok_or(Code::MISSING_CONFIGURATION)?;
        DEPTH.set(depth);
        put(grid, top.0)?;
        put(block, top.1)?;
        put(shared_memory, top.2)?;
        put(stream, top.3)
    })
}
