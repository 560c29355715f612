//! `extern __shared__`.

use hipspv::{Launch, Result};

use crate::{kernels, stream};

#[test]
fn every_name_means_the_same_memory_of_the_block() -> Result<()> {
    let stream = stream()?;
    let mut out = stream.zeros::<i32>(8 * 64 * 4)?;
    // SAFETY: there is an `int` of shared memory and four of `out` for each thread.
    unsafe { kernels::shared_names(&stream, Launch::new(8, 64).shared_memory(64 * 4), &mut out)? };
    let expected = (0..8 * 64).flat_map(|thread| {
        let other = 63 - thread % 64;
        [1000 + thread / 64 * 100 + other, -other, 1, 0]
    });
    assert_eq!(stream.download(&out)?, expected.collect::<Vec<_>>());
    Ok(())
}

#[test]
fn the_launch_gives_the_size() -> Result<()> {
    let stream = stream()?;
    let values: Vec<f64> = (0..512).map(f64::from).collect();
    let input = stream.upload(&values)?;
    for block in [32, 256] {
        let mut sums = stream.zeros::<f64>(512 / block)?;
        let launch = Launch::new(512 / block, block).shared_memory(block * 8);
        // SAFETY: there is an input and a shared `double` for each thread, and a sum for each block.
        unsafe { kernels::shared_sum_f64(&stream, launch, &input, &mut sums)? };
        let expected: Vec<f64> = values
            .chunks(block)
            .map(|chunk| chunk.iter().sum())
            .collect();
        assert_eq!(stream.download(&sums)?, expected);
    }
    Ok(())
}

#[test]
fn a_launch_may_ask_for_none() -> Result<()> {
    let stream = stream()?;
    let mut out = stream.zeros::<i32>(1)?;
    // SAFETY: the kernel is told not to touch shared memory.
    unsafe { kernels::shared_unused(&stream, Launch::new(1, 1), false, &mut out)? };
    assert_eq!(stream.download(&out)?, [7]);
    Ok(())
}
