//! Fuses a product and a sum into one multiply-add, wherever the source allows that.
//!
//! Clang marks each operation that may be fused, but OpenCL's drivers can only be told to fuse
//! all of a kernel's operations or none. So the marked pairs are fused here, and drivers are told
//! to leave the rest as written, which `__fmul_rn` and `-ffp-contract=off` rely on.

use std::collections::{HashMap, HashSet};

use spirv::{Decoration, ExecutionMode, FPFastMathMode as Mode, Op, OpenclStd100Op as Cl};

use crate::lower::ir::{Function, Globals, Id, Instruction, Ir};

/// The marks that need no extension, apart from `Fast`.
const PLAIN: Mode = (Mode::NOT_NAN.union(Mode::NOT_INF))
    .union(Mode::NSZ)
    .union(Mode::ALLOW_RECIP);

/// The marks that together say `Fast`.
const FAST: Mode = PLAIN.union(Mode::ALLOW_CONTRACT).union(Mode::ALLOW_REASSOC);

pub(super) fn run(module: &mut Ir) {
    for function in &mut module.functions {
        fuse(&mut module.globals, function);
        for instruction in function.instructions() {
            keep_plain_marks(&mut module.globals, instruction);
        }
    }
    let as_written = vec![ExecutionMode::ContractionOff as u32];
    module.modes.retain(|(_, mode)| *mode != as_written);
    let kernels = module.kernels.iter();
    let modes = kernels.map(|kernel| (kernel.function, as_written.clone()));
    module.modes.extend(modes);
}

/// Uses OpenCL's `mad`, which rounds once or twice, whichever is faster on the device.
fn fuse(globals: &mut Globals, function: &mut Function) {
    let products = products_of_sums(globals, function);
    if products.is_empty() {
        return;
    }
    let absorbed: HashSet<Id> = products.values().map(|it| it.id).collect();
    function.rewrite(globals, |builder, it| {
        if let Some(product) = products.get(&it.id) {
            let comes_first = it.args[0] == product.id;
            let addend = it.args[usize::from(comes_first)];
            let mut operands = [product.args[0], product.args[1], addend];
            if it.op == Op::FSub {
                let subtracted = &mut operands[if comes_first { 2 } else { 0 }];
                *subtracted = builder.emit(Op::FNegate, it.ty, &[*subtracted]);
            }
            let fused = builder.library(Cl::mad, it.ty, &operands);
            builder.assign(it.id, fused);
        } else if !absorbed.contains(&it.id) {
            builder.push(it);
        }
    });
}

/// For each sum or difference to fuse, its product: one of the same block, with no other use.
fn products_of_sums(globals: &Globals, function: &Function) -> HashMap<Id, Instruction> {
    let may_fuse = |it: &&Instruction| {
        matches!(it.op, Op::FMul | Op::FAdd | Op::FSub)
            && marks(globals, it.id).intersects(Mode::ALLOW_CONTRACT | Mode::FAST)
    };
    let candidates = function.instructions().filter(may_fuse);
    let mut uses: HashMap<Id, u32> = candidates.map(|it| (it.id, 0)).collect();
    if uses.is_empty() {
        return HashMap::new();
    }
    for id in function.instructions().flat_map(Instruction::operands) {
        uses.entry(id).and_modify(|count| *count += 1);
    }
    let mut found = HashMap::new();
    for block in &function.blocks {
        let mut products = HashMap::new();
        for it in block.body.iter().filter(may_fuse) {
            if it.op == Op::FMul {
                products.extend((uses[&it.id] == 1).then_some((it.id, it)));
            } else if let Some(product) = it.operands().find_map(|id| products.remove(&id)) {
                found.insert(it.id, product.clone());
            }
        }
    }
    found
}

/// Rewrites the marks of `instruction` as SPIR-V 1.3 has them, which is on arithmetic alone.
fn keep_plain_marks(globals: &mut Globals, instruction: &Instruction) {
    let (id, kind) = (instruction.id, Decoration::FPFastMathMode);
    if !globals.has(id, kind) {
        return;
    }
    let all = marks(globals, id);
    let mut kept = all & (PLAIN | Mode::FAST);
    if all.contains(FAST) {
        kept |= Mode::FAST;
    }
    (globals.decorations_mut(id)).retain(|words| words[0] != kind as u32);
    let is_arithmetic = matches!(
        instruction.op,
        Op::FAdd | Op::FSub | Op::FMul | Op::FDiv | Op::FRem | Op::FMod
    );
    if is_arithmetic && !kept.is_empty() {
        globals.decorate(id, kind, &[kept.bits()]);
    }
}

fn marks(globals: &Globals, id: Id) -> Mode {
    let words = globals.decorated(id, Decoration::FPFastMathMode);
    words.map(|it| Mode::from_bits_retain(it[0])).collect()
}
