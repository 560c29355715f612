//! Atomics and fences, with several blocks contending.

use fastrand::Rng;
use hipspv::{Device, Launch, Result};
use hipspv_conformance::value::{Real, Value};
use rustc_apfloat::ieee::{BFloat, Half};

use crate::kernels;

const BLOCKS: usize = 16;
const BLOCK: usize = 64;
/// What each cell holds at first, in the order of `Cell`.
const START: [i64; 9] = [0, 0, 50, 50, 7, 0, -1, 0, 0];

/// Checks one set of cells, and what the threads that shared it saw.
macro_rules! check {
    ($type:ty, $has_bits:literal, $values:expr, $cells:expr, $seen:expr) => {
        let (values, cells, seen): (&[i64], &[$type], &[$type]) = ($values, $cells, $seen);
        let sorted = |mut list: Vec<$type>| {
            list.sort_by(|a, b| a.partial_cmp(b).unwrap());
            list
        };
        let typed = || values.iter().map(|&value| value as $type);
        let sum: i64 = values.iter().sum();
        let range = sorted(typed().chain([START[2] as $type]).collect());
        let wanted = [
            values.len() as $type,
            -sum as $type,
            range[0],
            range[values.len()],
        ];
        assert_eq!(cells[..4], wanted, "add, subtract, min, max");
        assert_eq!(cells[5], sum as $type, "compare and swap");

        let tickets = sorted(seen.iter().step_by(2).copied().collect());
        assert!(
            tickets
                .into_iter()
                .eq((0..values.len()).map(|n| n as $type)),
            "what add returned"
        );
        let taken = seen.iter().skip(1).step_by(2).copied().chain([cells[4]]);
        let given = typed().chain([START[4] as $type]);
        assert_eq!(sorted(taken.collect()), sorted(given.collect()), "exchange");

        if $has_bits {
            let bits = values
                .iter()
                .fold([-1, 0, 0], |[and, or, xor], v| [and & v, or | v, xor ^ v]);
            assert_eq!(cells[6..], bits.map(|bits| bits as $type), "and, or, xor");
        }
    };
}

macro_rules! contend {
    ($($kernel:ident: $type:ty, bits: $has_bits:literal, scale: $scale:expr;)*) => {$(
        #[test]
        fn $kernel() -> Result<()> {
            let stream = Device::open()?.stream()?;
            let mut rng = Rng::with_seed(1);
            // Bits 0 and 1 are the same in all, so that `and` and `or` keep something to show.
            let values: Vec<i64> = (0..BLOCKS * BLOCK).map(|_| rng.i64(-999..999) * 4 * $scale + 1).collect();
            let typed: Vec<_> = values.iter().map(|&value| value as $type).collect();
            let mut cells = stream.upload(&START.map(|start| start as $type).repeat(BLOCKS + 1))?;
            let mut seen = stream.zeros::<$type>(4 * values.len())?;
            let launch = Launch::new(BLOCKS as u32, BLOCK as u32);
            // SAFETY: the buffers have the sizes that the kernel's comment gives.
            unsafe { kernels::$kernel(&stream, launch, &stream.upload(&typed)?, &mut cells, &mut seen)? };

            let (cells, seen) = (stream.download(&cells)?, stream.download(&seen)?);
            let (global, shared) = seen.split_at(seen.len() / 2);
            let groups = values.chunks(BLOCK).zip(shared.chunks(2 * BLOCK));
            let groups = [(&values[..], global)].into_iter().chain(groups);
            for ((values, seen), cells) in groups.zip(cells.chunks(START.len())) {
                check!($type, $has_bits, values, cells, seen);
            }
            Ok(())
        }
    )*};
}

contend! {
    contend_i32: i32, bits: true, scale: 3;
    contend_u32: u32, bits: true, scale: 3;
    contend_i64: i64, bits: true, scale: 0x1_0000_0001;
    contend_u64: u64, bits: true, scale: 0x1_0000_0001;
    contend_f32: f32, bits: false, scale: 3;
    contend_f64: f64, bits: false, scale: 0x1_0000_0001;
}

#[test]
fn wrapping_and_narrow_atomics_count_every_thread() -> Result<()> {
    let stream = Device::open()?.stream()?;
    let (mut wrapping, mut narrow) = (stream.zeros::<u32>(2)?, stream.zeros::<u16>(6)?);
    // SAFETY: the kernel uses two words and six halves.
    unsafe { kernels::count_narrow(&stream, Launch::new(7, 32), &mut wrapping, &mut narrow)? };
    assert_eq!(stream.download(&wrapping)?, [24, 76]);
    let half = |value| Half::nearest(value).word() as u16;
    let bfloat = BFloat::nearest(112.0).word() as u16;
    assert_eq!(
        stream.download(&narrow)?,
        [half(224.0), bfloat, half(448.0), half(-224.0), 0, 672]
    );
    Ok(())
}

#[test]
fn fences_publish_to_other_blocks() -> Result<()> {
    let stream = Device::open()?.stream()?;
    let mut parts = stream.zeros::<u32>(100)?;
    let (mut finished, mut total) = (stream.zeros::<u32>(1)?, stream.zeros::<u32>(1)?);
    // SAFETY: there is a part for each block.
    unsafe {
        kernels::last_block_sums(
            &stream,
            Launch::new(100, 1),
            &mut parts,
            &mut finished,
            &mut total,
        )?
    };
    assert_eq!(stream.download(&total)?, [5050]);
    Ok(())
}
