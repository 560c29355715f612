//! Arithmetic and conversions with a stated rounding, bit for bit against software floating point.

use std::cmp::Ordering;

use rustc_apfloat::ieee::{Double, Quad};
use rustc_apfloat::{Float, FloatConvert, Round};

use super::super::case::Case;
use super::super::value::{Real, Value};

pub(super) const MODES: [(&str, Round); 4] = [
    ("rn", Round::NearestTiesToEven),
    ("rz", Round::TowardZero),
    ("ru", Round::TowardPositive),
    ("rd", Round::TowardNegative),
];

/// A case whose reference is computed in software, in the format of its operands.
pub(super) fn soft<R: Real>(
    code: impl Into<String>,
    reference: impl Fn([R::Soft; 3]) -> R::Soft + 'static,
) -> Case {
    Case::exact(code, move |operands: [R; 3]| {
        R::from_soft(reference(operands.map(R::soft)))
    })
}

/// Conversions in both directions between `R` and an integer type, under their names in HIP.
pub(super) fn conversions<R: Real, I: Value + Into<i128>>(real: &str, integer: &str) -> Vec<Case> {
    let width = 8 * size_of::<I>();
    let is_signed = I::from_word(u64::MAX).into() < 0;
    let both = |(mode, round): (&str, Round)| {
        let to_integer = move |[x, ..]: [R; 3]| {
            I::from_word(if is_signed {
                x.soft().to_i128_r(width, round, &mut false).value as u64
            } else {
                x.soft().to_u128_r(width, round, &mut false).value as u64
            })
        };
        let to_real =
            move |[x, ..]: [I; 3]| R::from_soft(R::Soft::from_i128_r(x.into(), round).value);
        [
            Case::exact(format!("__{real}2{integer}_{mode}(x)"), to_integer),
            Case::exact(format!("__{integer}2{real}_{mode}(x)"), to_real),
        ]
    };
    MODES.into_iter().flat_map(both).collect()
}

/// The conversions of `R` with the 32- and 64-bit integers.
pub(super) fn word_conversions<R: Real>(real: &str) -> impl Iterator<Item = Case> {
    [
        conversions::<R, i32>(real, "int"),
        conversions::<R, u32>(real, "uint"),
        conversions::<R, i64>(real, "ll"),
        conversions::<R, u64>(real, "ull"),
    ]
    .into_iter()
    .flatten()
}

/// `x`, rounded to a narrower format.
pub(super) fn narrowed<R: Real>(x: f64, round: Round) -> R
where
    Double: FloatConvert<R::Soft>,
{
    R::from_soft(x.soft().convert_r(round, &mut false).value)
}

fn square_root<R: Real>(x: R, round: Round) -> R {
    let quad = |x: R| -> Quad { x.wide().soft().convert(&mut false).value };
    let root = R::nearest(x.wide().sqrt());
    match (round, (quad(root) * quad(root)).value.partial_cmp(&quad(x))) {
        (Round::TowardPositive, Some(Ordering::Less)) => R::from_word(root.word() + 1),
        (Round::TowardNegative | Round::TowardZero, Some(Ordering::Greater)) => {
            R::from_word(root.word() - 1)
        }
        _ => root,
    }
}

pub(super) fn operations<R: Real>() -> Vec<Case> {
    let (p, fma) = if R::Soft::BITS == 32 {
        ("__f", "__fmaf")
    } else {
        ("__d", "__fma")
    };
    let one = R::nearest(1.0).soft();
    let mut cases: Vec<_> = word_conversions::<R>(R::HIP).collect();
    for (mode, round) in MODES {
        let fused = || {
            soft::<R>(format!("{fma}_{mode}(x, y, z)"), move |[x, y, z]| {
                x.mul_add_r(y, z, round).value
            })
        };
        cases.extend([
            soft::<R>(format!("{p}add_{mode}(x, y)"), move |[x, y, _]| {
                x.add_r(y, round).value
            }),
            soft::<R>(format!("{p}sub_{mode}(x, y)"), move |[x, y, _]| {
                x.sub_r(y, round).value
            }),
            soft::<R>(format!("{p}mul_{mode}(x, y)"), move |[x, y, _]| {
                x.mul_r(y, round).value
            }),
            soft::<R>(format!("{p}div_{mode}(x, y)"), move |[x, y, _]| {
                x.div_r(y, round).value
            }),
            soft::<R>(format!("{p}rcp_{mode}(x)"), move |[x, ..]| {
                one.div_r(x, round).value
            }),
            Case::exact(format!("{p}sqrt_{mode}(x)"), move |[x, ..]: [R; 3]| {
                square_root(x, round)
            }),
            fused(),
            // The addend nearly cancels the product.
            fused().drawing(|_, rng| {
                let (x, y) = (R::draw(rng), R::draw(rng));
                let product = R::from_soft(-(x.soft() * y.soft()).value);
                [x, y, R::from_word(product.word() ^ rng.u64(..4))]
            }),
        ]);
        if R::Soft::BITS == 64 {
            cases.push(Case::exact(
                format!("__double2float_{mode}(x)"),
                move |[x, ..]: [f64; 3]| narrowed::<f32>(x, round),
            ));
        }
    }
    // These are how a source forbids fusing a product with a sum.
    cases.push(soft::<R>(
        format!("{p}add_rn({p}mul_rn(x, y), z)"),
        |[x, y, z]| ((x * y).value + z).value,
    ));
    cases
}
