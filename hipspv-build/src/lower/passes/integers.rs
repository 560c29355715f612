//! Integers of odd widths, which LLVM makes from bit-fields, small structs and switches.
//!
//! Each is kept, zero-extended, in the next width that devices have. This pass adds the masks and
//! sign extensions for that, and [`super::retype`] then changes the types.

use spirv::{Op, OpenclStd100Op as Cl};

use crate::lower::Error;
use crate::lower::error::Construct;
use crate::lower::ir::{Builder, Globals, Id, Instruction, Ir};

/// The width that holds an integer of `bits`.
pub(super) fn container(bits: u32) -> u32 {
    bits.next_power_of_two().max(8)
}

/// The width of `ty`, if it is an integer type that devices lack.
pub(super) fn odd_width(globals: &Globals, ty: Id) -> Option<u32> {
    globals
        .int_bits(ty)
        .filter(|&bits| bits > 64 || container(bits) != bits)
}

pub(super) fn run(module: &mut Ir) -> Result<(), Error> {
    let globals = &mut module.globals;
    if !globals
        .definitions()
        .any(|it| odd_width(globals, it.id).is_some())
    {
        return Ok(());
    }
    for function in &mut module.functions {
        let widest = function
            .instructions()
            .filter_map(|it| involved(globals, it))
            .max();
        match widest {
            None => {}
            Some(bits @ 65..) => {
                return Err(Construct::WideInteger(bits).in_function(globals.name(function.id)));
            }
            Some(_) => function.rewrite(globals, |builder, it| {
                match involved(builder.globals, &it) {
                    Some(_) => legalize(builder, it),
                    None => builder.push(it),
                }
            }),
        }
    }
    Ok(())
}

/// The greatest odd width among an instruction's result and operands.
fn involved(globals: &Globals, instruction: &Instruction) -> Option<u32> {
    let types = instruction
        .operands()
        .map(|id| globals.type_of(id))
        .chain([instruction.ty]);
    types.filter_map(|ty| odd_width(globals, ty)).max()
}

fn width_of(builder: &Builder<'_>, value: Id) -> Option<u32> {
    odd_width(builder.globals, builder.globals.type_of(value))
}

/// A value of an odd type as one of its container's type, which it is about to become.
fn contained(builder: &mut Builder<'_>, value: Id) -> Id {
    let Some(bits) = width_of(builder, value) else {
        return value;
    };
    let ty = builder.globals.int_type(container(bits));
    builder.emit(Op::CopyObject, ty, &[value])
}

fn sign_extended(builder: &mut Builder<'_>, value: Id) -> Id {
    let Some(bits) = width_of(builder, value) else {
        return value;
    };
    let spare = u64::from(container(bits) - bits);
    let value = contained(builder, value);
    let raised = builder.with_constant(Op::ShiftLeftLogical, value, spare);
    builder.with_constant(Op::ShiftRightArithmetic, raised, spare)
}

fn legalize(builder: &mut Builder<'_>, mut it: Instruction) {
    let result_bits = odd_width(builder.globals, it.ty);
    match it.op {
        Op::Phi => return builder.push(it),
        Op::Store => return store(builder, it.args[0], it.args[1]),
        Op::Switch => {
            let bits = width_of(builder, it.args[0]).unwrap_or(64);
            for case in it.args[2..].chunks_mut(3) {
                let value = (u64::from(case[1]) << 32 | u64::from(case[0])) & low_bits(bits);
                (case[0], case[1]) = (value as u32, (value >> 32) as u32);
            }
        }
        Op::ShiftRightArithmetic => it.args[0] = sign_extended(builder, it.args[0]),
        _ if reads_signs(&it) => it.map_operands(|id| sign_extended(builder, id)),
        _ => {}
    }
    let bits = result_bits.or(builder.globals.int_bits(it.ty)).unwrap_or(0);
    let value = match it.op {
        Op::Load => load(builder, it.args[0], bits),
        Op::UConvert | Op::SConvert => {
            let value = contained(builder, it.args[0]);
            let ty = builder.globals.int_type(container(bits));
            if builder.globals.type_of(value) == ty {
                value
            } else {
                builder.emit(it.op, ty, &[value])
            }
        }
        Op::Bitcast if result_bits.is_none() => return unpack(builder, &it),
        Op::Bitcast => pack(builder, it.args[0], bits),
        _ if result_bits.is_none() => return builder.push(it),
        _ => {
            let ty = builder.globals.int_type(container(bits));
            match it.library_call() {
                Some(function) => library(builder, function, bits, &it.args[2..]),
                None => builder.emit(it.op, ty, &it.args),
            }
        }
    };
    let mask = builder.constant_like(value, low_bits(bits));
    builder.push(Instruction::new(
        Op::BitwiseAnd,
        it.ty,
        it.id,
        &[value, mask],
    ));
}

fn low_bits(bits: u32) -> u64 {
    u64::MAX >> (64 - bits)
}

fn reads_signs(instruction: &Instruction) -> bool {
    use Op::*;
    matches!(instruction.op, SDiv | SRem | SMod | SConvert | ConvertSToF)
        || matches!(
            instruction.op,
            SLessThan | SLessThanEqual | SGreaterThan | SGreaterThanEqual
        )
        || matches!(instruction.op, PtrAccessChain | InBoundsPtrAccessChain)
        || matches!(
            instruction.library_call(),
            Some(Cl::s_min | Cl::s_max | Cl::s_abs)
        )
}

/// Calls a library function, making up for the spare bits where they would change its result.
fn library(builder: &mut Builder<'_>, function: Cl, bits: u32, args: &[Id]) -> Id {
    let ty = builder.globals.int_type(container(bits));
    let spare = u64::from(container(bits) - bits);
    let mut args: Vec<Id> = args.iter().map(|&id| contained(builder, id)).collect();
    match function {
        Cl::clz => {
            let count = builder.library(function, ty, &args);
            builder.with_constant(Op::ISub, count, spare)
        }
        Cl::ctz => {
            args[0] = builder.with_constant(Op::BitwiseOr, args[0], 1 << bits);
            builder.library(function, ty, &args)
        }
        Cl::s_add_sat
        | Cl::u_add_sat
        | Cl::s_sub_sat
        | Cl::u_sub_sat
        | Cl::s_mul_hi
        | Cl::u_mul_hi => {
            for arg in &mut args {
                *arg = builder.with_constant(Op::ShiftLeftLogical, *arg, spare);
            }
            let raised = builder.library(function, ty, &args);
            builder.with_constant(Op::ShiftRightLogical, raised, spare)
        }
        _ => builder.library(function, ty, &args),
    }
}

/// The bit offsets and widths of the accesses that cover an integer's bytes and no others.
fn pieces(bits: u32) -> impl Iterator<Item = (u32, u32)> {
    let stored = bits.next_multiple_of(8);
    let widths = [64, 32, 16, 8]
        .into_iter()
        .filter(move |width| stored & width != 0);
    widths.map(move |width| (stored & !(2 * width - 1), width))
}

fn load(builder: &mut Builder<'_>, pointer: Id, bits: u32) -> Id {
    let mut value = builder.globals.int(container(bits), 0);
    for (offset, width) in pieces(bits) {
        let ty = builder.globals.int_type(width);
        let address = builder.at_offset(pointer, u64::from(offset / 8), ty);
        let piece = builder.load_unaligned(address);
        value = deposit(builder, value, piece, offset);
    }
    value
}

fn store(builder: &mut Builder<'_>, pointer: Id, value: Id) {
    for (offset, width) in pieces(builder.lane_bits(builder.globals.type_of(value))) {
        let piece = extract(builder, value, offset, width);
        let address = builder.at_offset(
            pointer,
            u64::from(offset / 8),
            builder.globals.type_of(piece),
        );
        builder.store_unaligned(address, piece);
    }
}

fn deposit(builder: &mut Builder<'_>, whole: Id, piece: Id, offset: u32) -> Id {
    let piece = builder.resize(piece, builder.lane_bits(builder.globals.type_of(whole)));
    let placed = builder.with_constant(Op::ShiftLeftLogical, piece, u64::from(offset));
    builder.binary(Op::BitwiseOr, whole, placed)
}

fn extract(builder: &mut Builder<'_>, whole: Id, offset: u32, width: u32) -> Id {
    let whole = contained(builder, whole);
    let lowered = builder.with_constant(Op::ShiftRightLogical, whole, u64::from(offset));
    builder.resize(lowered, width)
}

/// The element type and length of a vector type.
fn lanes(globals: &Globals, ty: Id) -> (Id, u32) {
    globals
        .args_of(ty, Op::TypeVector)
        .map_or((ty, 1), |args| (args[0], args[1]))
}

/// A vector's bits as one integer.
fn pack(builder: &mut Builder<'_>, vector: Id, bits: u32) -> Id {
    let (element, count) = lanes(builder.globals, builder.globals.type_of(vector));
    if count == 1 {
        return contained(builder, vector);
    }
    let mut value = builder.globals.int(container(bits), 0);
    for lane in 0..count {
        let mut piece = builder.emit(Op::CompositeExtract, element, &[vector, lane]);
        if bits == count {
            let [one, zero] = [1, 0].map(|value| builder.globals.int(8, value));
            piece = builder.select(piece, one, zero);
        }
        value = deposit(builder, value, piece, lane * bits / count);
    }
    value
}

fn unpack(builder: &mut Builder<'_>, cast: &Instruction) {
    let count = lanes(builder.globals, cast.ty).1;
    let width = builder.lane_bits(builder.globals.type_of(cast.args[0])) / count;
    let elements: Vec<Id> = (0..count)
        .map(|lane| {
            let piece = extract(builder, cast.args[0], lane * width, container(width));
            if width > 1 {
                return piece;
            }
            let bit = builder.with_constant(Op::BitwiseAnd, piece, 1);
            builder.is_nonzero(bit)
        })
        .collect();
    builder.push(Instruction::new(
        Op::CompositeConstruct,
        cast.ty,
        cast.id,
        &elements,
    ));
}
