//! Spells out the integer instructions that OpenCL drivers lack or that the backend misuses.

use spirv::{Op, OpenclStd100Op as Cl};

use crate::lower::ir::{Builder, Function, Id, Instruction, Ir, Substitution};

pub(super) fn run(module: &mut Ir) {
    let is_expanded = |it: &Instruction| {
        matches!(
            it.op,
            Op::IAddCarry | Op::ISubBorrow | Op::UMulExtended | Op::SMulExtended
        ) || it.op == Op::BitReverse
    };
    for function in &mut module.functions {
        if !function.instructions().any(is_expanded) {
            continue;
        }
        let products = signed_products(function);
        function.rewrite(&mut module.globals, |builder, mut it| {
            match (it.op, &it.args[..]) {
                (Op::BitReverse, &[value]) => {
                    let reversed = reverse_bits(builder, value);
                    builder.assign(it.id, reversed);
                }
                (op, &[left, right]) if is_expanded(&it) => {
                    let halves = double_width(builder, op, left, right);
                    builder.push(Instruction::new(
                        Op::CompositeConstruct,
                        it.ty,
                        it.id,
                        &halves,
                    ));
                }
                // LLVM's backend takes any high half but zero for a signed overflow. That of a
                // negative product is all ones.
                (Op::INotEqual, &[high, zero]) if builder.globals.int_value(zero) == Some(0) => {
                    if let Some(&product) = products.get(&high) {
                        let ty = builder.globals.type_of(high);
                        let low = builder.emit(Op::CompositeExtract, ty, &[product, 0]);
                        let sign_bit = u64::from(builder.lane_bits(ty) - 1);
                        it.args[1] = builder.with_constant(Op::ShiftRightArithmetic, low, sign_bit);
                    }
                    builder.push(it);
                }
                _ => builder.push(it),
            }
        });
    }
}

/// Maps the high half of each `OpSMulExtended` to the whole.
fn signed_products(function: &Function) -> Substitution {
    let definitions = function.definitions();
    let is_product = |id| {
        definitions
            .get(&id)
            .is_some_and(|it| it.op == Op::SMulExtended)
    };
    let high_half = |it: &Instruction| match (it.op, &it.args[..]) {
        (Op::CompositeExtract, &[whole, 1]) if is_product(whole) => Some((it.id, whole)),
        _ => None,
    };
    function.instructions().filter_map(high_half).collect()
}

/// The low and the high half of a result.
fn double_width(builder: &mut Builder<'_>, op: Op, left: Id, right: Id) -> [Id; 2] {
    let ty = builder.globals.type_of(left);
    let mut carrying = |op, smaller: Option<Id>, larger| {
        let low = builder.binary(op, left, right);
        let wrapped = builder.compare(Op::ULessThan, smaller.unwrap_or(low), larger);
        let [one, zero] = [1, 0].map(|value| builder.constant_like(left, value));
        [low, builder.select(wrapped, one, zero)]
    };
    match op {
        Op::IAddCarry => carrying(Op::IAdd, None, left),
        Op::ISubBorrow => carrying(Op::ISub, Some(left), right),
        _ => {
            let low = builder.binary(Op::IMul, left, right);
            let high = if op == Op::SMulExtended {
                Cl::s_mul_hi
            } else {
                Cl::u_mul_hi
            };
            [low, builder.library(high, ty, &[left, right])]
        }
    }
}

/// Swaps neighbouring bits, then pairs, and so on, in the next width that is a power of two.
fn reverse_bits(builder: &mut Builder<'_>, original: Id) -> Id {
    let bits = builder.lane_bits(builder.globals.type_of(original));
    let width = bits.next_power_of_two();
    let mut value = if width == bits {
        original
    } else {
        builder.resize(original, width)
    };
    for step in (0..width.ilog2()).map(|power| 1_u64 << power) {
        let lower_of_each_pair = u64::MAX / ((1 << step) + 1);
        let lower = builder.with_constant(Op::BitwiseAnd, value, lower_of_each_pair);
        let raised = builder.with_constant(Op::ShiftLeftLogical, lower, step);
        let upper = builder.with_constant(Op::ShiftRightLogical, value, step);
        let lowered = builder.with_constant(Op::BitwiseAnd, upper, lower_of_each_pair);
        value = builder.binary(Op::BitwiseOr, raised, lowered);
    }
    if width == bits {
        return value;
    }
    let value = builder.with_constant(Op::ShiftRightLogical, value, u64::from(width - bits));
    builder.resize(value, bits)
}
