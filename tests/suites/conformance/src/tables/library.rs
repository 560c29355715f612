//! Vector types, complex numbers, and the standard library in device code.

use rustc_apfloat::ieee::BFloat;
use rustc_apfloat::{Float, Round};

use super::super::case::{Bound, Case};
use super::super::value::Real;
use super::reference::Ternary;
use super::rounding::narrowed;

/// Cases on x + yi and z + 2i, whose error is bounded relative to the size of the operands.
fn complex<R: Real>(calls: &[(&str, Ternary)], spell: impl Fn(&str) -> String) -> Vec<Case> {
    let bound = Bound {
        ulps: 8.0,
        absolute: libm::ldexp(32.0, 1 - R::Soft::PRECISION as i32),
    };
    let case = |&(call, host)| Case::close::<R>(spell(call), bound, host).within::<R>(-2.0..2.0);
    calls.iter().map(case).collect()
}

/// `A` and `B` are the two numbers, and `#` is where the `f` of single precision goes.
const HIP_COMPLEX: &[(&str, Ternary)] = &[
    ("hipCreal#(hipCadd#(A, B))", |[x, _, z]| x + z),
    ("hipCimag#(hipCsub#(hipConj#(A), B))", |[_, y, _]| -y - 2.0),
    ("hipCmul#(A, B).x", |[x, y, z]| x * z - 2.0 * y),
    ("hipCfma#(A, B, A).y", |[x, y, z]| 2.0 * x + y * z + y),
    ("hipCdiv#(A, B).x", |[x, y, z]| {
        (x * z + 2.0 * y) / (z * z + 4.0)
    }),
    ("hipCdiv#(A * 0x1p100f, B * 0x1p100f).y", |[x, y, z]| {
        (y * z - 2.0 * x) / (z * z + 4.0)
    }),
    ("hipCabs#(A * 0x1p100f) * 0x1p-100f", |[x, y, _]| x.hypot(y)),
];

pub(super) fn vectors() -> Vec<Case> {
    let word = |code, host: fn([u32; 3]) -> u32| Case::exact(code, host);
    let single = |code, host: fn([f32; 3]) -> f32| Case::exact(code, host);
    let mut cases = vec![
        single("(make_float4(x, y, z, 1) + float4(z)).y", |[_, y, z]| y + z),
        single("(2 * make_float3(x, y, z)).z", |[.., z]| 2.0 * z),
        single("(x - make_float2(y, z)).y", |[x, _, z]| x - z),
        single("(-float4{1, 2, 3, x}).w", |[x, ..]| -x),
        single("float3(make_int3(1, 2, 3)).z", |_| 3.0),
        Case::exact("(make_double4(x, y, z, x) / y).z", |[_, y, z]: [f64; 3]| {
            z / y
        }),
        word("(make_uint3(x, y, z) % (uint3(y) | 1)).z", |[_, y, z]| {
            z % (y | 1)
        }),
        word("(~make_uint2(x, y) & uint2(z) ^ 5).y", |[_, y, z]| {
            !y & z ^ 5
        }),
        word(
            "(make_uint4(1, 2, x, 4) << 3 >> uint4(0, 0, 1, 0)).z",
            |[x, ..]| x << 3 >> 1,
        ),
        word("(make_uchar4(x, y, z, x) * uchar4(y)).w", |[x, y, _]| {
            x.wrapping_mul(y) % 256
        }),
        word(
            "DO(uint2 v{x, y}; v += v; --v; return (v++).y + v[0])",
            |[x, y, _]| x.wrapping_add(y).wrapping_mul(2).wrapping_sub(1),
        ),
        word(
            "make_uint2(x, y & 1) == make_uint2(x, z & 1)",
            |[_, y, z]| (y % 2 == z % 2).into(),
        ),
        word(
            "make_ulonglong1(x & 1) != make_ulonglong1(y & 1)",
            |[x, y, _]| (x ^ y) & 1,
        ),
        single(
            "hipComplexDoubleToFloat(hipComplexFloatToDouble(make_hipComplex(x, y))).y",
            |[_, y, _]| y,
        ),
        single("HIP_PI_F", |_| std::f32::consts::PI),
        single(
            "hip_bfloat16(x) * hip_bfloat16(y, hip_bfloat16::truncate)",
            |[x, y, _]| {
                let truncated: BFloat = narrowed(y.into(), Round::TowardZero);
                (BFloat::nearest(x.into()) * truncated).value.wide() as f32
            },
        ),
    ];
    let spell = |call: &str, kind: &str, suffix: &str| {
        call.replace('A', &format!("make_hip{kind}Complex(x, y)"))
            .replace('B', &format!("make_hip{kind}Complex(z, 2)"))
            .replace('#', suffix)
    };
    cases.extend(complex::<f32>(HIP_COMPLEX, |call| {
        spell(call, "Float", "f")
    }));
    cases.extend(complex::<f64>(HIP_COMPLEX, |call| {
        spell(call, "Double", "")
    }));
    cases
}

const STD_COMPLEX: &[(&str, Ternary)] = &[
    ("(A * B).real()", |[x, y, z]| x * z - 2.0 * y),
    ("(A / B).imag()", |[x, y, z]| {
        (y * z - 2.0 * x) / (z * z + 4.0)
    }),
    ("std::abs(A)", |[x, y, _]| x.hypot(y)),
    ("std::exp(A).imag()", |[x, y, _]| x.exp() * y.sin()),
];

pub(super) fn standard() -> Vec<Case> {
    let int = |code, host: fn([i32; 3]) -> i32| Case::exact(code, host);
    let mut cases = vec![
        Case::close::<f32>("std::sin(x)", 4, |[x, ..]| x.sin()),
        Case::close::<f64>("std::exp(x)", 4, |[x, ..]| x.exp()),
        Case::close::<f64>("std::log(10)", 4, |_| std::f64::consts::LN_10),
        Case::close::<f64>("std::atan2(x, 2)", 7, |[x, ..]| x.atan2(2.0)),
        Case::close::<f32>("std::pow(x, y)", 16, |[x, y, _]| x.powf(y)),
        Case::close::<f32>("std::abs(x)", 0, |[x, ..]| x.abs()),
        Case::close::<f32>("std::isnan(x) + 2 * std::isinf(y)", 0, |[x, y, _]| {
            f64::from(x.is_nan()) + 2.0 * f64::from(y.is_infinite())
        }),
        Case::exact("std::numeric_limits<float>::lowest()", |_: [f32; 3]| {
            f32::MIN
        }),
        int("std::min(x, y)", |[x, y, _]| x.min(y)),
        int("std::max({x, y, z})", |[x, y, z]| x.max(y).max(z)),
        int("std::clamp(x, -5, 9)", |[x, ..]| x.clamp(-5, 9)),
        int("DO(using namespace std; return max(x, y))", |[x, y, _]| {
            x.max(y)
        }),
        int(
            "DO(std::array<int, 3> a{x, y, z}; return a[unsigned(z) % a.size()])",
            |all| all[all[2] as u32 as usize % 3],
        ),
        int(
            "DO(std::array<int, 3> a{x, y, z}; return *std::min_element(a.begin(), a.end()))",
            |[x, y, z]| x.min(y).min(z),
        ),
        int("std::get<1>(std::make_tuple(x, y))", |[_, y, _]| y),
        int("std::make_unsigned_t<int>(x) >> 1", |[x, ..]| {
            (x as u32 >> 1) as i32
        }),
        int("*new (&z) int(x)", |[x, ..]| x),
        int("DO(std::memset(&x, 1, 2); return x)", |[x, ..]| {
            x & !0xffff | 0x101
        }),
    ];
    let spell = |call: &str| {
        call.replace('A', "std::complex(x, y)")
            .replace('B', "std::complex<decltype(z)>(z, 2)")
    };
    cases.extend(complex::<f32>(STD_COMPLEX, spell));
    cases.extend(complex::<f64>(STD_COMPLEX, spell));
    cases
}
