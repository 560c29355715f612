//! HIP's 16-bit floating-point types, as storage.

use std::fmt;

macro_rules! small_float {
    (
        $(#[$doc:meta])* $name:ident,
        $(#[$pair_doc:meta])* $pair:ident, $fraction_bits:literal, $other:ident
    ) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Default)]
        #[repr(transparent)]
        pub struct $name(u16);

        $(#[$pair_doc])*
        #[derive(Clone, Copy, Debug, Default, PartialEq)]
        #[repr(C, align(4))]
        pub struct $pair {
            /// The low half.
            pub x: $name,
            /// The high half.
            pub y: $name,
        }

        impl $name {
            /// The number with these bits.
            pub const fn from_bits(bits: u16) -> Self {
                Self(bits)
            }

            /// The number's bits.
            pub const fn to_bits(self) -> u16 {
                self.0
            }

            /// The nearest number to `value`. A tie goes to the one whose last bit is zero.
            pub fn from_f32(value: f32) -> Self {
                Self(Format::new($fraction_bits).encode(value))
            }

            /// The same number, exactly.
            pub fn to_f32(self) -> f32 {
                Format::new($fraction_bits).decode(self.0)
            }
        }

        impl $pair {
            /// The pair of `x` and `y`.
            pub const fn new(x: $name, y: $name) -> Self {
                Self { x, y }
            }
        }

        impl From<$name> for f32 {
            fn from(value: $name) -> Self {
                value.to_f32()
            }
        }

        impl PartialEq for $name {
            fn eq(&self, other: &Self) -> bool {
                self.to_f32() == other.to_f32()
            }
        }

        impl fmt::Debug for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                self.to_f32().fmt(f)
            }
        }

        #[cfg(feature = "half")]
        impl From<half::$other> for $name {
            fn from(value: half::$other) -> Self {
                Self(value.to_bits())
            }
        }

        #[cfg(feature = "half")]
        impl From<$name> for half::$other {
            fn from(value: $name) -> Self {
                Self::from_bits(value.0)
            }
        }

        // SAFETY: any sixteen bits are a number.
        unsafe impl bytemuck::Zeroable for $name {}
        // SAFETY: as above.
        unsafe impl bytemuck::Pod for $name {}
        // SAFETY: two such numbers, with no padding.
        unsafe impl bytemuck::Zeroable for $pair {}
        // SAFETY: as above.
        unsafe impl bytemuck::Pod for $pair {}
    };
}

small_float! {
    /// HIP's `__half`: an IEEE 754 binary16 number.
    ///
    /// ```
    /// assert_eq!(hipspv::Half::from_f32(1.5).to_bits(), 0x3e00);
    /// ```
    Half,
    /// HIP's `__half2`.
    ///
    /// ```
    /// use hipspv::{Half, Half2};
    ///
    /// assert_eq!(Half2::new(Half::from_f32(1.0), Half::from_f32(2.0)).y.to_f32(), 2.0);
    /// ```
    Half2, 10, f16
}

small_float! {
    /// HIP's `__hip_bfloat16`: the upper half of an `f32`.
    ///
    /// ```
    /// assert_eq!(hipspv::Bfloat16::from_f32(1.5).to_bits(), 0x3fc0);
    /// ```
    Bfloat16,
    /// HIP's `__hip_bfloat162`.
    ///
    /// ```
    /// assert_eq!(hipspv::Bfloat162::default().x.to_f32(), 0.0);
    /// ```
    Bfloat162, 7, bf16
}

const SIGN: u16 = 0x8000;

/// A 16-bit format with a sign, an exponent and a fraction, laid out as IEEE 754 does it.
struct Format {
    fraction_bits: i32,
    /// The exponent of the smallest normal number.
    min_exponent: i32,
    infinity: u16,
}

impl Format {
    const fn new(fraction_bits: i32) -> Self {
        Self {
            fraction_bits,
            min_exponent: 2 - (1 << (14 - fraction_bits)),
            infinity: !SIGN >> fraction_bits << fraction_bits,
        }
    }

    /// The distance between neighbours among the numbers with this exponent.
    fn step(&self, exponent: i32) -> f64 {
        f64::from_bits(((1023 + exponent - self.fraction_bits) as u64) << 52)
    }

    fn encode(&self, value: f32) -> u16 {
        let sign = if value.is_sign_negative() { SIGN } else { 0 };
        if value.is_nan() {
            return sign | self.infinity | 1 << (self.fraction_bits - 1);
        }
        let exponent = ((value.abs().to_bits() >> 23) as i32 - 127).max(self.min_exponent);
        // The leading one, and any carry from rounding, add to the exponent's field.
        let steps = (f64::from(value.abs()) / self.step(exponent)).round_ties_even();
        let bits = f64::from((exponent - self.min_exponent) << self.fraction_bits) + steps;
        sign | (bits as u16).min(self.infinity)
    }

    fn decode(&self, bits: u16) -> f32 {
        let magnitude = match bits & !SIGN {
            bits if bits > self.infinity => f32::NAN,
            bits if bits == self.infinity => f32::INFINITY,
            bits => {
                let above_min = (i32::from(bits >> self.fraction_bits) - 1).max(0);
                let steps = i32::from(bits) - (above_min << self.fraction_bits);
                (f64::from(steps) * self.step(self.min_exponent + above_min)) as f32
            }
        };
        if bits & SIGN == 0 {
            magnitude
        } else {
            -magnitude
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn known_values_have_their_bits() {
        let smallest = 2_f32.powi(-24);
        for (value, bits) in [
            (1.0, 0x3c00),
            (-2.0, 0xc000),
            (65504.0, 0x7bff),
            (smallest, 1),
        ] {
            assert_eq!(Half::from_bits(bits).to_f32(), value);
        }
        for bits in 0..0x7f81 {
            let widened = f32::from_bits(u32::from(bits) << 16);
            assert_eq!(Bfloat16::from_bits(bits).to_f32(), widened);
        }
        assert_eq!(Half::from_f32(65519.9).to_bits(), 0x7bff);
        assert_eq!(Half::from_f32(65520.0).to_bits(), 0x7c00);
        assert_eq!(Half::from_f32(f32::NEG_INFINITY).to_bits(), 0xfc00);
        assert!(Half::from_f32(f32::NAN).to_f32().is_nan());
    }

    #[test]
    fn every_value_rounds_to_the_nearest_and_ties_to_even() {
        for format in [Format::new(10), Format::new(7)] {
            for bits in 0..format.infinity - 1 {
                let (low, high) = (format.decode(bits), format.decode(bits + 1));
                let middle = low.midpoint(high);
                assert_eq!(format.encode(-low), SIGN | bits);
                assert_eq!(format.encode(middle.next_down().abs()), bits);
                assert_eq!(format.encode(middle), bits + bits % 2);
                assert_eq!(format.encode(middle.next_up()), bits + 1);
            }
        }
    }
}
