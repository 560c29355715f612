//! Half and bfloat16. Arithmetic and conversions are checked bit for bit.

use rustc_apfloat::ieee::{BFloat, Double, Half};
use rustc_apfloat::{Float, FloatConvert};

use super::super::case::Case;
use super::super::value::Real;
use super::math::Function;
use super::reference::{Binary, Ternary, Unary};
use super::rounding::{MODES, conversions, narrowed, soft, word_conversions};

/// The format's name inside function names.
fn stem<R: Real>() -> &'static str {
    R::HIP.trim_start_matches("__").trim_start_matches("hip_")
}

const MATH: &[Function<Unary>] = &[
    ("ceil", 0, f64::ceil),
    ("cos", 1, f64::cos),
    ("exp", 1, f64::exp),
    ("exp10", 1, libm::exp10),
    ("exp2", 1, f64::exp2),
    ("floor", 0, f64::floor),
    ("log", 1, f64::ln),
    ("log10", 1, f64::log10),
    ("log2", 1, f64::log2),
    ("rcp", 0, f64::recip),
    ("rint", 0, f64::round_ties_even),
    ("rsqrt", 1, |x| x.sqrt().recip()),
    ("sin", 1, f64::sin),
    ("sqrt", 0, f64::sqrt),
    ("tanh", 1, f64::tanh),
    ("trunc", 0, f64::trunc),
];

const COMPARISONS: &[(&str, Binary<bool>)] = &[
    ("eq", |x, y| x == y),
    ("ne", |x, y| {
        x.partial_cmp(&y).is_some_and(|order| order.is_ne())
    }),
    ("lt", |x, y| x < y),
    ("le", |x, y| x <= y),
    ("gt", |x, y| x > y),
    ("ge", |x, y| x >= y),
];

/// Calls, with `#` for the format's name and `P` for its pair type.
const OPERATIONS: &[(&str, Ternary)] = &[
    ("__hadd_sat(x, y)", |[x, y, _]| {
        if x + y > 0.0 { (x + y).min(1.0) } else { 0.0 }
    }),
    ("__hmin(x, y)", |[x, y, _]| x.min(y)),
    ("__hmax(x, y)", |[x, y, _]| x.max(y)),
    ("__hmax_nan(x, y)", |[x, y, _]| {
        if x.is_nan() || y.is_nan() {
            f64::NAN
        } else {
            x.max(y)
        }
    }),
    ("__hisnan(x) + 2 * __hisinf(x)", |[x, ..]| {
        if x.is_infinite() {
            2.0 * x.signum()
        } else {
            x.is_nan().into()
        }
    }),
    ("(x < y) + 2 * (x != y)", |[x, y, _]| {
        f64::from(x < y) + 2.0 * f64::from(x != y)
    }),
    ("DO(x++; return x)", |[x, ..]| x + 1.0),
    ("DO(x *= y; return x)", |[x, y, _]| x * y),
    ("(P(x, y) * P(y, z)).y", |[_, y, z]| y * z),
    ("__h2div(P(x, y), P(z, x)).x", |[x, _, z]| x / z),
    ("(-__hsub2(P(x, y), P(y, z))).x", |[x, y, _]| y - x),
    ("h2sqrt(P(x, y)).y", |[_, y, _]| y.sqrt()),
    ("__hlt2(P(x, y), P(y, z)).y", |[_, y, z]| (y < z).into()),
    ("__hble2(P(x, y), P(y, z))", |[x, y, z]| {
        (x <= y && y <= z).into()
    }),
    ("P(x, y) != P(x, z)", |[x, y, z]| {
        (x.is_nan() || y != z).into()
    }),
    (
        "__low2float(__lowhigh2highlow(make_#2(x, y)))",
        |[_, y, _]| y,
    ),
    ("__high2#(__lows2#2(P(x, y), P(z, y)))", |[.., z]| z),
    ("__low2#(__highs2#2(P(x, y), __#2#2(z)))", |[_, y, _]| y),
    ("__#22float2(__floats2#2_rn(x, y)).y", |[_, y, _]| y),
    ("__ushort_as_#(__#_as_short(x) ^ 0x8000)", |[x, ..]| -x),
];

pub(super) fn operations<R: Real>() -> Vec<Case>
where
    Double: FloatConvert<R::Soft>,
{
    let stem = stem::<R>();
    let mut cases = vec![
        soft::<R>("x + y", |[x, y, _]| (x + y).value),
        soft::<R>("x - y", |[x, y, _]| (x - y).value),
        soft::<R>("x * y", |[x, y, _]| (x * y).value),
        soft::<R>("x / y", |[x, y, _]| (x / y).value),
        soft::<R>("-x", |[x, ..]| -x),
        soft::<R>("__habs(x)", |[x, ..]| x.abs()),
        soft::<R>("__hfma(x, y, z)", |[x, y, z]| x.mul_add(y, z).value),
        soft::<R>("__hadd_rn(__hmul_rn(x, y), z)", |[x, y, z]| {
            ((x * y).value + z).value
        }),
        // Just beside a tie, where rounding through `float` would go wrong.
        Case::exact(format!("__double2{stem}(x)"), |[x, ..]: [f64; 3]| {
            R::nearest(x)
        })
        .drawing(|_, rng| {
            let low = R::draw(rng);
            let tie = low.wide().midpoint(R::from_word(low.word() ^ 1).wide());
            [tie * (1.0 + f64::from(rng.i8(-1..=1)) * 1e-12); 3]
        }),
    ];
    cases.extend(word_conversions::<R>(stem));
    cases.extend(conversions::<R, i16>(stem, "short"));
    cases.extend(conversions::<R, u16>(stem, "ushort"));
    for (mode, round) in MODES {
        cases.push(Case::exact(
            format!("__float2{stem}_{mode}(x)"),
            move |[x, ..]: [f32; 3]| narrowed::<R>(x.into(), round),
        ));
    }
    for &(name, ulps, host) in MATH {
        cases.push(Case::close::<R>(
            format!("h{name}(x)"),
            ulps,
            move |[x, ..]| host(x),
        ));
    }
    for &(name, host) in COMPARISONS {
        cases.push(Case::close::<R>(
            format!("__h{name}(x, y) + 2 * __h{name}u(x, y)"),
            0,
            move |[x, y, _]| {
                f64::from(host(x, y)) + 2.0 * f64::from(host(x, y) || x.is_nan() || y.is_nan())
            },
        ));
    }
    for &(call, host) in OPERATIONS {
        let call = call
            .replace('#', stem)
            .replace('P', &format!("{}2", R::HIP));
        cases.push(Case::close::<R>(call, 0, host));
    }
    cases
}

/// Widens every value, and narrows every tie and the floats beside it. Needs 65,536 threads.
pub(super) fn every_value() -> Vec<Case> {
    fn cases<R: Real>() -> [Case; 2] {
        let stem = stem::<R>();
        [
            Case::exact(format!("__{stem}2float(x)"), |[x, ..]: [R; 3]| {
                x.wide() as f32
            })
            .drawing(|thread, _| [R::from_word(thread.index.into()); 3]),
            Case::exact(format!("__float2{stem}(x)"), |[x, ..]: [f32; 3]| {
                R::nearest(x.into())
            })
            .drawing(|thread, rng| {
                let [low, high] =
                    [0, 1].map(|step| R::from_word((thread.index + step).into()).wide());
                let tie = low.midpoint(high) as f32;
                [rng.choice([tie.next_down(), tie, tie.next_up()]).unwrap(); 3]
            }),
        ]
    }
    cases::<Half>()
        .into_iter()
        .chain(cases::<BFloat>())
        .collect()
}
