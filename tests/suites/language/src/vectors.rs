//! Native vectors, of lengths that SPIR-V has and that it lacks.

use hipspv::{Launch, Result};

use crate::{kernels, stream};

fn numbers() -> Vec<i32> {
    (0..101).map(|index| index * 7 % 11).collect()
}

#[test]
fn vectors_compute_what_their_lanes_would() -> Result<()> {
    let stream = stream()?;
    let numbers = stream.upload(&numbers())?;
    let mut room = stream.zeros(4096)?;
    for at in [0, 7, 98] {
        let mut lines = stream.upload(&[-1; 7])?;
        // SAFETY: the buffers are as large as the kernel asks.
        unsafe {
            kernels::try_vectors(
                &stream,
                Launch::new(1, 1),
                &numbers,
                at,
                &mut room,
                &mut lines,
            )?
        };
        assert_eq!(stream.download(&lines)?, [0; 7], "lines of vectors.h");
    }
    Ok(())
}

#[test]
fn vectors_keep_their_layout_in_arguments_and_variables() -> Result<()> {
    let stream = stream()?;
    let mut inside = kernels::Tagged::default();
    (inside.lanes, inside.after) = ([1, 2, 3, 4, 5, 6, 0, 0], 1000);
    let plain = [10, 20, 30, 40, 50, 60, 70, 0];
    let mut out = stream.zeros::<i32>(6)?;
    // SAFETY: the buffer has a number for each thread.
    unsafe { kernels::gather_lanes(&stream, Launch::new(1, 6), 10, plain, inside, &mut out)? };
    assert_eq!(stream.download(&out)?, [1115, 1235, 1321, 1437, 1519, 1631]);
    Ok(())
}

#[test]
fn a_vector_of_bools_is_a_row_of_bits() -> Result<()> {
    let stream = stream()?;
    let uploaded = stream.upload(&numbers())?;
    let (mut bits, mut out) = (stream.zeros::<u64>(2)?, stream.zeros::<i32>(1)?);
    // SAFETY: the vector takes 16 bytes.
    unsafe { kernels::count_bits(&stream, Launch::new(1, 1), &uploaded, &mut bits, &mut out)? };
    let marks = numbers().into_iter().take(100).rev();
    let expected = marks.fold(0, |row, number| row << 1 | u128::from(number > 5));
    let bits = stream.download(&bits)?;
    assert_eq!(
        (u128::from(bits[1]) << 64 | u128::from(bits[0])) << 28,
        expected << 28
    );
    assert_eq!(stream.download(&out)?, [100 - expected.count_ones() as i32]);
    Ok(())
}
