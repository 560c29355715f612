//! Keeps Intel's GPU compiler from narrowing the selector of a switch.
//!
//! It cuts off the high bits that the selector and all cases share, and then crashes if that leaves
//! a sign extension to an odd width. With cases on both sides of the sign bit, none are shared.

use spirv::Op;

use crate::lower::ir::{Block, Function, Globals, Id, Instruction, Ir};

pub(super) fn run(module: &mut Ir) {
    for function in &mut module.functions {
        widen(&mut module.globals, function);
    }
}

/// The added cases lead to the default, through a block of their own for the sake of its phis.
fn widen(globals: &mut Globals, function: &mut Function) {
    let mut relays: Vec<(Id, Id, Id)> = Vec::new();
    for block in &mut function.blocks {
        let Some(switch) = block.body.last_mut().filter(|it| it.op == Op::Switch) else {
            continue;
        };
        if let Some(value) = missing_case(globals, switch) {
            let (relay, default) = (globals.fresh_id(), switch.args[1]);
            (switch.args).extend([value as u32, (value >> 32) as u32, relay]);
            relays.push((block.label, relay, default));
        }
    }
    for (from, relay, default) in relays {
        let blocks = function.blocks.iter_mut();
        for phi in (blocks.filter(|it| it.label == default)).flat_map(Block::phis_mut) {
            let value = phi.args.chunks(2).find(|it| it[1] == from).map(|it| it[0]);
            phi.args
                .extend(value.into_iter().flat_map(|it| [it, relay]));
        }
        function.blocks.push(Block {
            label: relay,
            body: vec![Instruction::new(Op::Branch, 0, 0, &[default])],
        });
    }
}

/// A value whose sign none of the cases has, if they all have the same.
fn missing_case(globals: &Globals, switch: &Instruction) -> Option<u64> {
    let sign = 1 << (globals.int_bits(globals.type_of(switch.args[0]))? - 1);
    let cases = switch.args[2..].chunks(3);
    let mut signs = cases.map(|case| (u64::from(case[1]) << 32 | u64::from(case[0])) & sign);
    let first = signs.next()?;
    signs.all(|it| it == first).then_some(first ^ sign)
}
