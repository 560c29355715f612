//! Keeps Intel's CPU driver from vectorising a kernel across its work-items, where that does harm.

use std::collections::BTreeSet;

use spirv::{ExecutionMode, Op};

use crate::lower::ir::{Id, Ir};

/// The hint `float8`, which tells the driver that the kernel is vectorised already.
const ALREADY_VECTORISED: u32 = 8 << 16 | 5;

/// In a twin only one work-item has anything to do. In other kernels the vectoriser can lose a copy
/// that fills a local array, such as the zeros of `int a[4] = {}`.
pub(super) fn run(module: &mut Ir, twins: &BTreeSet<Id>) {
    let copying =
        module.functions_reaching(|it| matches!(it.op, Op::CopyMemory | Op::CopyMemorySized));
    let with_locals = module.callers_of(|function| !function.locals.is_empty());
    let at_risk = &module.kernel_functions() & &(&copying & &with_locals);
    let hint = vec![ExecutionMode::VecTypeHint as u32, ALREADY_VECTORISED];
    let hints = at_risk.union(twins).map(|&kernel| (kernel, hint.clone()));
    module.modes.extend(hints);
}
