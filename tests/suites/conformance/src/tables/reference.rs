//! Host references for the functions that the C library lacks, by other methods than the device's.

use std::f64::consts::{FRAC_1_SQRT_2, PI, SQRT_2};

pub(super) type Unary = fn(f64) -> f64;
pub(super) type Binary<Result = f64> = fn(f64, f64) -> Result;
pub(super) type Ternary<Result = f64> = fn([f64; 3]) -> Result;

pub(super) fn sinpi(x: f64) -> f64 {
    let turns = x.round();
    let sine = (PI * (x - turns)).sin();
    if turns % 2.0 == 0.0 { sine } else { -sine }
}

pub(super) fn cospi(x: f64) -> f64 {
    sinpi(0.5 - libm::remainder(x, 2.0).abs())
}

/// `exp(factor * x * x)`, without the error of rounding the square.
fn exp_of_square(x: f64, factor: f64) -> f64 {
    let x = x.clamp(-50.0, 50.0);
    (factor * x * x).exp() * (1.0 + factor * x.mul_add(x, -(x * x)))
}

pub(super) fn erfcx(x: f64) -> f64 {
    if x < 2.0 {
        return exp_of_square(x, 1.0) * libm::erfc(x);
    }
    let fraction = (1..120).rfold(x, |tail, k| x + f64::from(k) / 2.0 / tail);
    1.0 / PI.sqrt() / fraction
}

pub(super) fn normcdf(x: f64) -> f64 {
    let z = -x * FRAC_1_SQRT_2;
    0.5 * if z < 2.0 {
        libm::erfc(z)
    } else {
        erfcx(z) * exp_of_square(x, -0.5)
    }
}

/// The least number from zero up for which `is_reached` holds, by bisection.
fn solve(is_reached: impl Fn(f64) -> bool) -> f64 {
    let (mut low, mut high) = (0, f64::INFINITY.to_bits());
    while low < high {
        let middle = low.midpoint(high);
        if is_reached(f64::from_bits(middle)) {
            high = middle;
        } else {
            low = middle + 1;
        }
    }
    f64::from_bits(low)
}

pub(super) fn erfinv(y: f64) -> f64 {
    match y.abs() {
        size @ ..=0.5 => solve(|x| libm::erf(x) >= size),
        size => erfcinv(1.0 - size),
    }
    .copysign(y)
}

pub(super) fn erfcinv(y: f64) -> f64 {
    match y {
        0.0 => f64::INFINITY,
        // Compared as logarithms, since `erfc` loses precision where it is subnormal.
        0.0..1e-300 => solve(|x| erfcx(x).ln() - x * x <= y.ln()),
        0.0..0.5 => solve(|x| libm::erfc(x) <= y),
        0.5..=1.5 => erfinv(1.0 - y),
        1.5..=2.0 => -erfcinv(2.0 - y),
        _ => f64::NAN,
    }
}

pub(super) fn normcdfinv(p: f64) -> f64 {
    -SQRT_2 * erfcinv(2.0 * p)
}

/// The modified Bessel function of order 0 or 1, from Poisson's integral.
pub(super) fn bessel_i(order: i32, x: f64) -> f64 {
    const STEPS: u32 = 128;
    let size = x.abs().clamp(0.0, 800.0);
    let sum: f64 = (0..STEPS)
        .rev()
        .map(|step| PI * (f64::from(step) + 0.5) / f64::from(STEPS))
        .map(|angle| {
            (-2.0 * size * (angle / 2.0).sin().powi(2)).exp() * angle.sin().powi(2 * order)
        })
        .sum();
    let root = (size / 2.0).exp();
    sum / f64::from(STEPS) * root * x.powi(order) * root
}
