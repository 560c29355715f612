//! The types that cross between a case and its reference, and how operands are drawn.

use std::fmt::Debug;

use fastrand::Rng;
use rustc_apfloat::ieee::{BFloat, Double, Half, Single};
use rustc_apfloat::{Float, FloatConvert};

/// An operand or a result.
pub trait Value: Copy + Debug + 'static {
    /// The type's name in HIP.
    const HIP: &str;

    /// The value in the low bits of `word`.
    fn from_word(word: u64) -> Self;

    /// The value's bits.
    fn word(self) -> u64;

    /// Draws a value, with edge cases far more often than by chance.
    fn draw(rng: &mut Rng) -> Self;

    /// Whether the bits are equal, or both are NaN.
    fn is_same(self, other: Self) -> bool {
        self.word() == other.word()
    }
}

macro_rules! integers {
    ($($rust:ty = $hip:literal),*) => {$(
        impl Value for $rust {
            const HIP: &str = $hip;

            fn from_word(word: u64) -> Self {
                word as Self
            }

            fn word(self) -> u64 {
                self as u64 & u64::MAX >> (64 - Self::BITS)
            }

            fn draw(rng: &mut Rng) -> Self {
                let bit = |rng: &mut Rng| 1_u64 << rng.u32(..Self::BITS);
                let word = match rng.u8(..4) {
                    0 => (bit(rng) | bit(rng)).wrapping_add_signed(rng.i64(-2..=1)),
                    1 => rng.u64(..) >> rng.u32(..64),
                    2 => rng.u64(..70),
                    _ => rng.u64(..),
                };
                Self::from_word(if rng.u8(..4) == 0 { !word } else { word })
            }
        }
    )*};
}
integers!(
    i16 = "short",
    u16 = "unsigned short",
    i32 = "int",
    u32 = "unsigned",
    i64 = "long long",
    u64 = "unsigned long long"
);

/// A floating-point [`Value`].
pub trait Real: Value {
    /// The same format in software, with every rounding mode.
    type Soft: Float + FloatConvert<Double>;

    /// The nearest value to `exact`.
    fn nearest(exact: f64) -> Self;

    /// The value in software.
    fn soft(self) -> Self::Soft {
        Self::Soft::from_bits(self.word().into())
    }

    /// The inverse of [`soft`](Self::soft).
    fn from_soft(soft: Self::Soft) -> Self {
        Self::from_word(soft.to_bits() as u64)
    }

    /// The value, exactly.
    fn wide(self) -> f64 {
        f64::from_soft(self.soft().convert(&mut false).value)
    }
}

fn draw_real<R: Real>(rng: &mut Rng) -> R {
    let (bits, precision) = (R::Soft::BITS, R::Soft::PRECISION);
    let edges = [
        R::Soft::ZERO,
        R::Soft::SMALLEST,
        R::Soft::smallest_normalized(),
        R::Soft::largest(),
        R::Soft::INFINITY,
        R::Soft::NAN,
        R::nearest(1.0).soft(),
    ];
    let any = rng.u64(..) >> (65 - bits);
    let size = match rng.u8(..8) {
        0 => R::from_soft(rng.choice(edges).unwrap()),
        1 => R::from_word(any),
        2 => R::from_word(any >> (bits - precision - 1)),
        // Short significands make exact results and ties.
        3 => R::from_word(any & u64::MAX << rng.usize(..precision)),
        4 => R::nearest(f64::from(rng.u8(..40)) / 4.0),
        5 => R::nearest(f64::from(rng.u16(..)) * 2_f64.powi(rng.i32(-42..52))),
        _ => R::nearest(rng.f64() * 2_f64.powi(rng.i32(-3..6))),
    };
    R::from_word(size.word() | u64::from(rng.bool()) << (bits - 1))
}

macro_rules! reals {
    ($($rust:ty = $hip:literal, $soft:ty, $bits:ty;)*) => {$(
        impl Value for $rust {
            const HIP: &str = $hip;

            fn from_word(word: u64) -> Self {
                Self::from_bits(word as $bits as _)
            }

            fn word(self) -> u64 {
                self.to_bits() as $bits as _
            }

            fn draw(rng: &mut Rng) -> Self {
                draw_real(rng)
            }

            fn is_same(self, other: Self) -> bool {
                self.word() == other.word() || self.is_nan() && other.is_nan()
            }
        }

        impl Real for $rust {
            type Soft = $soft;

            fn nearest(exact: f64) -> Self {
                Self::from_soft(exact.soft().convert(&mut false).value)
            }
        }
    )*};
}
reals! {
    f32 = "float", Single, u32;
    f64 = "double", Double, u64;
    Half = "__half", Half, u16;
    BFloat = "__hip_bfloat16", BFloat, u16;
}
