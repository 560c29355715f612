//! The maths API. Bounds are in ULP; for functions that OpenCL has, they are OpenCL's own.

use std::f64::consts::PI;

use rustc_apfloat::Float;

use super::super::case::{Bound, Case};
use super::super::value::Real;
use super::reference::{self, Binary, Ternary, Unary};

/// A name, a bound, and a reference.
pub(super) type Function<Reference> = (&'static str, u32, Reference);

const UNARY: &[Function<Unary>] = &[
    ("acos", 4, libm::acos),
    (
        "acosh",
        4,
        |x| if x < 1.0 { f64::NAN } else { libm::acosh(x) },
    ),
    ("asin", 4, libm::asin),
    ("asinh", 4, libm::asinh),
    ("atan", 5, libm::atan),
    ("atanh", 5, libm::atanh),
    ("cbrt", 2, libm::cbrt),
    ("cos", 4, libm::cos),
    ("cosh", 4, libm::cosh),
    ("cospi", 4, reference::cospi),
    ("cyl_bessel_i0", 16, |x| reference::bessel_i(0, x)),
    ("cyl_bessel_i1", 16, |x| reference::bessel_i(1, x)),
    ("erf", 16, libm::erf),
    ("erfc", 16, libm::erfc),
    ("erfcinv", 16, reference::erfcinv),
    ("erfcx", 16, reference::erfcx),
    ("erfinv", 16, reference::erfinv),
    ("exp", 3, libm::exp),
    ("exp10", 3, |x| libm::pow(10.0, x)),
    ("exp2", 3, libm::exp2),
    ("expm1", 3, libm::expm1),
    ("log", 3, libm::log),
    ("log10", 3, libm::log10),
    ("log1p", 2, libm::log1p),
    ("log2", 3, libm::log2),
    ("normcdf", 16, reference::normcdf),
    ("normcdfinv", 16, reference::normcdfinv),
    ("rcbrt", 4, |x| 1.0 / libm::cbrt(x)),
    ("rsqrt", 2, |x| 1.0 / x.sqrt()),
    ("sin", 4, libm::sin),
    ("sinh", 4, libm::sinh),
    ("sinpi", 4, reference::sinpi),
    ("sqrt", 3, f64::sqrt),
    ("tan", 5, libm::tan),
    ("tanh", 5, libm::tanh),
    ("tgamma", 16, libm::tgamma),
];

/// Functions with zeros, near which only the absolute error is bounded: by that many epsilons.
const WITH_ZEROS: &[Function<Unary>] = &[
    ("j0", 16, libm::j0),
    ("j1", 16, libm::j1),
    ("lgamma", 16, libm::lgamma),
    ("y0", 16, libm::y0),
    ("y1", 16, libm::y1),
];

const EXACT_UNARY: &[(&str, Unary)] = &[
    ("ceil", f64::ceil),
    ("fabs", f64::abs),
    ("floor", f64::floor),
    ("logb", |x| {
        if x == 0.0 || !x.is_finite() {
            x.abs().log2()
        } else {
            libm::ilogb(x).into()
        }
    }),
    ("nearbyint", f64::round_ties_even),
    ("rint", f64::round_ties_even),
    ("round", f64::round),
    ("trunc", f64::trunc),
];

const BINARY: &[Function<Binary>] = &[
    ("atan2", 6, libm::atan2),
    ("copysign", 0, libm::copysign),
    ("fdim", 0, libm::fdim),
    ("fmax", 0, f64::max),
    ("fmin", 0, f64::min),
    ("fmod", 0, libm::fmod),
    ("hypot", 4, libm::hypot),
    ("pow", 16, libm::pow),
    ("remainder", 0, libm::remainder),
];

/// A call with `#` where the `f` of single precision goes, a bound, and a reference.
const OTHERS: &[Function<Ternary>] = &[
    ("ldexp#(x, -130)", 0, |[x, ..]| libm::ldexp(x, -130)),
    ("scalbn#(x, 7)", 0, |[x, ..]| x * 128.0),
    ("scalbln#(x, -(1l << 30))", 0, |[x, ..]| {
        libm::ldexp(x, -5000)
    }),
    ("powi#(x, -3)", 16, |[x, ..]| libm::pow(x, -3.0)),
    ("pow(x, 5)", 16, |[x, ..]| libm::pow(x, 5.0)),
    ("min(x, y)", 0, |[x, y, _]| x.min(y)),
    ("max(x, 1)", 0, |[x, ..]| x.max(1.0)),
    ("abs(x)", 0, |[x, ..]| x.abs()),
    ("nan#(\"\")", 0, |_| f64::NAN),
    ("norm3d#(x, y, z)", 4, |[x, y, z]| x.hypot(y).hypot(z)),
    ("norm4d#(x, y, z, 1)", 4, |[x, y, z]| {
        x.hypot(y).hypot(z.hypot(1.0))
    }),
    (
        "DO(decltype(x) v[] = {x, y}; return norm#(2, v))",
        4,
        |[x, y, _]| x.hypot(y),
    ),
    ("DO(sincos#(x, &y, &z); return y)", 4, |[x, ..]| {
        libm::sin(x)
    }),
    ("DO(sincos#(x, &y, &z); return z)", 4, |[x, ..]| {
        libm::cos(x)
    }),
    ("DO(sincospi#(x, &y, &z); return y)", 4, |[x, ..]| {
        reference::sinpi(x)
    }),
    ("DO(sincospi#(x, &y, &z); return z)", 4, |[x, ..]| {
        reference::cospi(x)
    }),
    ("modf#(x, &y)", 0, |[x, ..]| libm::modf(x).0),
    ("DO(modf#(x, &y); return y)", 0, |[x, ..]| libm::modf(x).1),
    ("DO(int e; return frexp#(x, &e))", 0, |[x, ..]| {
        libm::frexp(x).0
    }),
    ("DO(int e; frexp#(x, &e); return e)", 0, |[x, ..]| {
        libm::frexp(x).1.into()
    }),
    ("DO(int q; return remquo#(x, y, &q))", 0, |[x, y, _]| {
        libm::remquo(x, y).0
    }),
    ("DO(int q; remquo#(x, y, &q); return q)", 0, |[x, y, _]| {
        (libm::remquo(x, y).1 % 8).into()
    }),
];

/// Reciprocal norms, checked where the norm itself is a normal number.
const RECIPROCALS: &[Function<Ternary>] = &[
    ("rhypot#(x, y)", 6, |[x, y, _]| 1.0 / x.hypot(y)),
    ("rnorm3d#(x, y, z)", 6, |[x, y, z]| {
        1.0 / x.hypot(y).hypot(z)
    }),
    ("rnorm4d#(x, y, z, 0)", 6, |[x, y, z]| {
        1.0 / x.hypot(y).hypot(z)
    }),
    ("DO(return rnorm#(1, &x))", 6, |[x, ..]| 1.0 / x.abs()),
];

const TO_INTEGER: &[(&str, Ternary<i64>)] = &[
    ("llrint#(x)", |[x, ..]| x.round_ties_even() as i64),
    ("llround#(x)", |[x, ..]| x.round() as i64),
    ("lrint#(fmod#(x, 999))", |[x, ..]| {
        (x % 999.0).round_ties_even() as i64
    }),
    ("lround#(fmod#(x, 999))", |[x, ..]| {
        (x % 999.0).round() as i64
    }),
    ("isfinite(x) && x != 0 ? ilogb#(x) : 0", |[x, ..]| {
        if x.is_finite() && x != 0.0 {
            libm::ilogb(x).into()
        } else {
            0
        }
    }),
    ("isnan(x)", |[x, ..]| x.is_nan().into()),
    ("isinf(x)", |[x, ..]| x.is_infinite().into()),
    ("isfinite(x)", |[x, ..]| x.is_finite().into()),
    ("signbit(x)", |[x, ..]| x.is_sign_negative().into()),
    ("isless(x, y) + 2 * isgreaterequal(x, y)", |[x, y, _]| {
        i64::from(x < y) + 2 * i64::from(x >= y)
    }),
    ("isunordered(x, y)", |[x, y, _]| {
        x.partial_cmp(&y).is_none().into()
    }),
];

pub(super) fn functions<R: Real>() -> Vec<Case> {
    let is_single = R::Soft::BITS == 32;
    let spell = |call: &str| call.replace('#', if is_single { "f" } else { "" });
    // In double precision the reference has an error of its own.
    let allow = |ulps: u32| {
        if is_single || ulps == 0 {
            ulps
        } else {
            ulps + 1
        }
    };
    let epsilon = libm::ldexp(1.0, 1 - R::Soft::PRECISION as i32);
    let near_zeros = |ulps: u32| Bound {
        ulps: ulps.into(),
        absolute: f64::from(ulps) * epsilon,
    };

    let mut cases = Vec::new();
    for &(name, ulps, host) in UNARY {
        cases.push(Case::close::<R>(
            spell(&format!("{name}#(x)")),
            allow(ulps),
            move |[x, ..]| host(x),
        ));
    }
    for &(name, ulps, host) in WITH_ZEROS {
        cases.push(Case::close::<R>(
            spell(&format!("{name}#(x)")),
            near_zeros(ulps),
            move |[x, ..]| host(x),
        ));
    }
    for (name, host) in [("jn", libm::jn as fn(i32, f64) -> f64), ("yn", libm::yn)] {
        for order in [-3, 20] {
            let call = spell(&format!("{name}#({order}, x)"));
            cases.push(
                Case::close::<R>(call, near_zeros(64), move |[x, ..]| host(order, x))
                    .within::<R>(-5.0..45.0),
            );
        }
    }
    for &(name, host) in EXACT_UNARY {
        cases.push(Case::exact(
            spell(&format!("{name}#(x)")),
            move |[x, ..]: [R; 3]| R::nearest(host(x.wide())),
        ));
    }
    for &(name, ulps, host) in BINARY {
        cases.push(Case::close::<R>(
            spell(&format!("{name}#(x, y)")),
            allow(ulps),
            move |[x, y, _]| host(x, y),
        ));
    }
    for &(call, ulps, host) in OTHERS {
        cases.push(Case::close::<R>(spell(call), allow(ulps), host));
    }
    for &(call, ulps, host) in RECIPROCALS {
        cases.push(Case::close::<R>(spell(call), allow(ulps), host).within::<R>(-1e30..1e30));
    }
    for &(call, host) in TO_INTEGER {
        cases.push(Case::exact(spell(call), move |operands: [R; 3]| {
            host(operands.map(R::wide))
        }));
    }
    cases.extend([
        Case::exact("isnormal(x)", |[x, ..]: [R; 3]| {
            i32::from(x.soft().is_normal())
        }),
        Case::exact(spell("fma#(x, y, z)"), |[x, y, z]: [R; 3]| {
            R::from_soft(x.soft().mul_add(y.soft(), z.soft()).value)
        }),
        Case::exact(spell("nextafter#(x, INFINITY)"), |[x, ..]: [R; 3]| {
            R::from_soft(x.soft().next_up().value)
        }),
    ]);
    cases
}

/// The fast intrinsics, over the ranges where GPUs promise an accuracy.
pub(super) fn fast() -> Vec<Case> {
    let bound = Bound {
        ulps: 16.0,
        absolute: 1e-6,
    };
    let case = |call, range, host: Unary| {
        Case::close::<f32>(call, bound, move |[x, ..]| host(x)).within::<f32>(range)
    };
    vec![
        case("__sinf(x)", -PI..PI, f64::sin),
        case("__cosf(x)", -PI..PI, f64::cos),
        case("__tanf(x)", -1.0..1.0, f64::tan),
        case("DO(__sincosf(x, &y, &z); return y - z)", -PI..PI, |x| {
            x.sin() - x.cos()
        }),
        case("__expf(x)", -8.0..8.0, f64::exp),
        case("__exp2f(x)", -8.0..8.0, f64::exp2),
        case("__exp10f(x)", -4.0..4.0, libm::exp10),
        case("__logf(x)", 0.0..100.0, f64::ln),
        case("__log2f(x)", 0.0..100.0, f64::log2),
        case("__log10f(x)", 0.0..100.0, f64::log10),
        case("__powf(x, 2.5f)", 0.0..10.0, |x| x.powf(2.5)),
        Case::close::<f32>("__fdividef(x, y)", 3, |[x, y, _]| x / y),
        Case::close::<f32>("fdividef(x, y)", 3, |[x, y, _]| x / y),
        Case::close::<f32>("__frsqrt_rn(x)", 0, |[x, ..]| 1.0 / x.sqrt()),
        Case::close::<f32>(
            "__saturatef(x)",
            0,
            |[x, ..]| if x > 0.0 { x.min(1.0) } else { 0.0 },
        ),
    ]
}
