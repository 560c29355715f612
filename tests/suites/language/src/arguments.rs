//! What kernels are given, and the names that they are found by.

use hipspv::{Launch, Result};

use crate::{kernels, stream};

#[test]
fn narrow_arguments_keep_their_values() -> Result<()> {
    let stream = stream()?;
    let mut out = stream.zeros::<i64>(5)?;
    // SAFETY: the kernel writes five numbers.
    unsafe {
        kernels::narrow_arguments(
            &stream,
            Launch::new(1, 1),
            true,
            -3,
            false,
            65_000,
            -300,
            &mut out,
        )?
    };
    assert_eq!(stream.download(&out)?, [1, -3, 0, 65_000, -300]);
    Ok(())
}

#[test]
fn pointers_work_inside_structs_and_buffers() -> Result<()> {
    let stream = stream()?;
    let [values, first, second] =
        [[10, 20], [0, 300], [0, 400]].map(|pair| stream.upload(&pair).unwrap());
    let rows = stream.upload(&[first.device_ptr(), second.device_ptr()])?;
    let mut view = kernels::View::default();
    (view.tag, view.values, view.rows) = (1, values.device_ptr(), rows.device_ptr());
    let mut out = stream.zeros::<i32>(2)?;
    // SAFETY: every buffer has two elements, and outlives the download.
    unsafe { kernels::follow_pointers(&stream, Launch::new(1, 2), view, &mut out)? };
    assert_eq!(stream.download(&out)?, [311, 421]);
    Ok(())
}

#[test]
fn each_thread_has_its_own_copy_of_a_struct() -> Result<()> {
    let stream = stream()?;
    let mut out = stream.upload(&[0; 8])?;
    let tally = kernels::Tally {
        counts: [1, 2, 3, 4],
    };
    // SAFETY: `out` holds an index into the tally for each thread.
    unsafe { kernels::change_argument(&stream, Launch::new(1, 8), tally, &mut out)? };
    assert_eq!(stream.download(&out)?, [101, 1, 1, 1, 101, 1, 1, 1]);
    Ok(())
}

#[test]
fn kernels_with_internal_linkage_can_be_launched() -> Result<()> {
    let stream = stream()?;
    let mut out = stream.zeros::<i32>(1)?;
    // SAFETY: both kernels change one number.
    unsafe {
        kernels::static_kernel(&stream, Launch::new(1, 1), &mut out)?;
        kernels::anonymous_kernel(&stream, Launch::new(1, 1), &mut out)?;
    }
    assert_eq!(stream.download(&out)?, [11]);
    Ok(())
}

#[test]
fn structs_of_any_layout_and_size_arrive_whole_and_aligned() {
    // SAFETY: these functions take nothing, and manage their own memory.
    let lost = unsafe {
        [
            kernels::bytes_lost_of_awkward_structs(),
            kernels::bytes_lost_of_large_structs(),
        ]
    };
    assert_eq!(lost, [0, 0]);
}
