//! Threads that have returned do not hold up a barrier, or disturb those that have not.

use hipspv::{Launch, Result};

use crate::{kernels, stream};

#[test]
fn threads_past_the_end_may_return_first() -> Result<()> {
    let stream = stream()?;
    let mut expected: Vec<i32> = (0..256).collect();
    let mut data = stream.upload(&expected)?;
    // SAFETY: `data` is longer than the count, and the blocks fit the tile.
    unsafe { kernels::reverse_blocks(&stream, Launch::new(4, 64), 150, &mut data)? };
    expected[..150].chunks_mut(64).for_each(<[i32]>::reverse);
    assert_eq!(stream.download(&data)?, expected);
    Ok(())
}

#[test]
fn threads_may_leave_a_loop_with_barriers_at_different_turns() -> Result<()> {
    let stream = stream()?;
    let mut sums = stream.zeros::<i32>(3 * 40)?;
    // SAFETY: there is a sum for each thread.
    unsafe { kernels::leave_one_by_one(&stream, Launch::new(3, 40), &mut sums)? };
    let sum = |thread: i32| (0..40 - thread % 40).map(|turn| turn * turn).sum();
    assert_eq!(
        stream.download(&sums)?,
        (0..3 * 40).map(sum).collect::<Vec<i32>>()
    );
    Ok(())
}

#[test]
fn a_loop_may_have_barriers_in_some_turns_only() -> Result<()> {
    let stream = stream()?;
    let [mut plain, mut with_warps] = [(); 2].map(|()| stream.zeros::<i32>(8).unwrap());
    // SAFETY: there is a sum for each thread.
    unsafe {
        kernels::meet_in_some_turns_false(&stream, Launch::new(1, 8), 6, &mut plain)?;
        kernels::meet_in_some_turns_true(&stream, Launch::new(1, 8), 6, &mut with_warps)?;
    }
    for sums in [plain, with_warps] {
        assert_eq!(
            stream.download(&sums)?,
            [506, 506, 506, 506, 506, 506, 506, 0]
        );
    }
    Ok(())
}
