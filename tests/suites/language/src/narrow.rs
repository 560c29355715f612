//! `_Float16` and `__bf16`.

use hipspv::{Backend, Half, Launch, Result};

use crate::{kernels, stream};

macro_rules! test_format {
    ($name:ident, $narrow:ty, $fraction_bits:expr, $compute:ident, $round:ident) => {
        #[test]
        fn $name() -> Result<()> {
            let stream = stream()?;
            let is_amd = stream.device().properties().backend == Backend::Rocm;
            let round = <$narrow>::from_f32;
            // Both zeros, subnormals, infinities and NaNs are among these.
            let bits = (0..=u16::MAX)
                .step_by(257)
                .chain([1, 0x7c00, 0x7f80, 0x8000]);
            let numbers: Vec<_> = bits.map(<$narrow>::from_bits).collect();
            let (uploaded, other) = (stream.upload(&numbers)?, round(1.7));
            let mut out = stream.zeros::<$narrow>(8 * numbers.len())?;
            let launch = Launch::new(1, numbers.len() as u32);
            // SAFETY: each thread has a number, and room for eight.
            unsafe { kernels::$compute(&stream, launch, &uploaded, other, &mut out)? };
            let results = stream.download(&out)?;
            let canonical = |it: $narrow| (!it.to_f32().is_nan()).then_some(it.to_bits());
            for (index, (x, results)) in numbers.iter().zip(results.chunks(8)).enumerate() {
                let (x, y) = (x.to_f32(), other.to_f32());
                let least = if x < y { x } else { 7.0 };
                let whole = if x > 0.0 && x < 1000.0 {
                    x.trunc()
                } else {
                    -1.0
                };
                let entry = [0.5, -3.0][index % 2];
                let expected = [x + y, x * y, x / y, -x, least, x - entry, x * 0.3, whole];
                let mut results: Vec<_> = results.iter().copied().map(canonical).collect();
                let expected = expected.map(round).map(canonical);
                // LLVM's AMD backend adds +0 to a product that it narrows, which loses a zero's sign.
                if is_amd && x == 0.0 && results[6] == Some(0) {
                    results[6] = expected[6];
                }
                assert_eq!(results, expected, "{x:e}");
            }

            // Each is just above the middle between a power of two and the next number.
            let step = 0.5_f32.powi($fraction_bits);
            let real = 1.0 + f64::from(step) / 2.0 + 1e-12;
            let power = if $fraction_bits == 7 { 40 } else { 14 };
            let integer = (1_i64 << power) + (1 << (power - $fraction_bits - 1)) + 1;
            // SAFETY: the kernel writes three numbers.
            unsafe { kernels::$round(&stream, Launch::new(1, 1), real, integer, &mut out)? };
            let results = stream.download(&out)?;
            let large = (1.0 + step) * 2.0_f32.powi(power);
            let expected = [1.0 + step, large, -large].map(round);
            // That backend also takes an integer to `__bf16` by way of `float`.
            let rounded_once = if is_amd && $fraction_bits == 7 { 1 } else { 3 };
            assert_eq!(results[..rounded_once], expected[..rounded_once]);
            Ok(())
        }
    };
}

test_format!(
    halves_round_as_ieee_says,
    Half,
    10,
    compute_narrow_f16,
    round_once_f16
);
#[cfg(feature = "native-bf16")]
test_format!(
    bfloats_round_as_ieee_says,
    hipspv::Bfloat16,
    7,
    compute_narrow_bf16,
    round_once_bf16
);
