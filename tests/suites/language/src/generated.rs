//! Generated programs give the same results on the device as on the host.

use std::collections::BTreeSet;

use hipspv::{Launch, Result};

mod programs {
    hipspv::include_kernels!("programs");
}

const THREADS: usize = 16;

/// A thread of zeros, one of ones, three of small numbers, and the rest of any numbers.
fn inputs() -> Vec<u64> {
    let input = |index: usize| {
        let mixed = (index as u64)
            .wrapping_mul(0x9e37_79b9_7f4a_7c15)
            .rotate_left(23)
            .wrapping_mul(0xbf58_476d_1ce4_e5b9);
        match index / INPUTS {
            0 => 0,
            1 => u64::MAX,
            2..5 => (mixed % 5).wrapping_sub(2),
            _ => mixed,
        }
    };
    (0..THREADS * INPUTS).map(input).collect()
}

macro_rules! batch {
    ($name:ident, $on_device:ident, $on_host:ident, $seeds:expr) => {
        #[test]
        fn $name() -> Result<()> {
            let (stream, inputs, count) = (crate::stream()?, inputs(), ($seeds).count());
            let mut hashes = stream.zeros::<u64>(THREADS * count)?;
            let launch = Launch::new(1, THREADS);
            // SAFETY: each thread has its inputs, and room for a hash from each program.
            unsafe {
                programs::$on_device(&stream, launch, &stream.upload(&inputs)?, &mut hashes)?
            };
            let hashes = stream.download(&hashes)?;
            let mut wrong = BTreeSet::new();
            for (input, found) in inputs.chunks(INPUTS).zip(hashes.chunks(count)) {
                let mut expected = vec![0; count];
                // SAFETY: likewise, for one thread.
                unsafe { programs::$on_host(input.as_ptr(), expected.as_mut_ptr()) };
                let outcomes = ($seeds).zip(found.iter().zip(&expected));
                wrong.extend(outcomes.filter_map(|(seed, (a, b))| (a != b).then_some(seed)));
            }
            assert!(
                wrong.is_empty(),
                "these programs differ from the host: {wrong:?}"
            );
            Ok(())
        }
    };
}

/// Each program comes with its seed, its kernel, its launch, its argument and what it must leave.
macro_rules! cooperating {
    ($name:ident, $(($seed:literal, $kernel:ident, $grid:literal, $block:expr, $n:literal, $expected:expr)),*) => {
        #[test]
        fn $name() -> Result<()> {
            let stream = crate::stream()?;
            let mut wrong: Vec<u64> = Vec::new();
            $(
                let expected: &[u32] = &$expected;
                let mut out = stream.zeros::<u32>(expected.len())?;
                // SAFETY: the program writes what its model does.
                unsafe { programs::$kernel(&stream, Launch::new($grid, $block), &mut out, $n)? };
                wrong.extend((stream.download(&out)? != expected).then_some($seed));
            )*
            assert_eq!(wrong, [], "the seeds of the programs that differ from their models");
            Ok(())
        }
    };
}

include!(concat!(env!("OUT_DIR"), "/batches.rs"));
