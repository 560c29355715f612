use hipspv::{Error, Launch, Limit, Null, Result};
use runtime_suite as kernels;

use crate::stream;

#[test]
fn every_module_is_registered_before_main() {
    let expected = [
        "kernels/basic.hip",
        "kernels/faults.hip",
        "kernels/host.hip",
        "kernels/lifetimes.hip",
    ];
    let mut modules = hipspv::modules();
    modules.sort_unstable();
    assert_eq!(modules, expected);
}

#[test]
fn pointers_are_buffers_slices_addresses_or_null() -> Result<()> {
    let stream = stream();
    let x = stream.upload(&[1, 2, 3, 4])?;
    let mut y = stream.zeros::<i32>(8)?;
    let two = Launch::new(1, 2);
    unsafe {
        kernels::add(&stream, two, 2, &x, 10, &mut y)?;
        kernels::add(&stream, two, 2, x.slice(2..), 20, y.slice_mut(2..))?;
        kernels::add(&stream, two, 2, Null, 30, y.device_ptr().offset(4))?;
        kernels::add(
            &stream,
            two,
            2,
            Some(x.device_ptr()),
            40,
            Some(y.slice_mut(6..)),
        )?;
        let both = y.in_place();
        kernels::add(&stream, Launch::new(4, 2), 8, both, 100, both)?;
    }
    assert_eq!(
        stream.download(&y)?,
        [111, 112, 123, 124, 130, 130, 141, 142]
    );
    Ok(())
}

#[test]
fn for_elements_covers_them_all_within_the_launch_bounds() -> Result<()> {
    let stream = stream();
    let mut y = stream.zeros::<i32>(1001)?;
    unsafe { kernels::add(&stream, Launch::for_elements(1001), 1001, Null, 7, &mut y)? };
    assert_eq!(stream.download(&y)?, [7; 1001]);
    Ok(())
}

#[test]
fn a_launch_for_no_elements_does_nothing() -> Result<()> {
    let stream = stream();
    let mut y = stream.upload(&[1])?;
    unsafe { kernels::add(&stream, Launch::for_elements(0), 1, Null, 7, &mut y)? };
    assert_eq!(stream.download(&y)?, [1]);
    Ok(())
}

#[test]
fn narrow_arguments_keep_their_signs() -> Result<()> {
    let stream = stream();
    let mut out = stream.zeros::<i32>(1)?;
    unsafe { kernels::narrow(&stream, Launch::new(1, 1), true, -20, -300, &mut out)? };
    assert_eq!(stream.download(&out)?, [-319]);
    Ok(())
}

#[test]
fn dynamic_shared_memory_is_apart_from_the_static() -> Result<()> {
    let stream = stream();
    let mut values = stream.upload(&[1, 2, 3, 4])?;
    unsafe { kernels::reverse(&stream, Launch::new(1, 4).shared_memory(16), &mut values)? };
    assert_eq!(stream.download(&values)?, [104, 103, 102, 101]);
    Ok(())
}

#[test]
fn variables_start_initialised_and_keep_their_values() -> Result<()> {
    let stream = stream();
    let mut out = stream.zeros::<f32>(2)?;
    assert_eq!(kernels::weights.read(&stream)?, [1.0, 2.0, 3.0, 4.0]);
    unsafe { kernels::weigh(&stream, Launch::new(1, 1), &mut out)? };
    kernels::weights.write(&stream, &[0.5, 0.0, 0.0, 10.0])?;
    unsafe { kernels::weigh(&stream, Launch::new(1, 1), out.slice_mut(1..))? };
    assert_eq!(stream.download(&out)?, [21.0, 60.5]);
    assert_eq!(kernels::counter.read(&stream)?, 7);
    Ok(())
}

#[test]
fn pointers_work_inside_structs_and_buffers() -> Result<()> {
    let stream = stream();
    let mut out = stream.zeros::<i32>(1)?;
    // The second round's buffers are newer than the kernel's first launch.
    for _ in 0..2 {
        let (a, b) = (stream.upload(&[1, 2])?, stream.upload(&[10, 20, 30])?);
        let [first, second] = [&a, &b].map(|values| {
            let mut row = kernels::Row::default();
            (row.values, row.length) = (values.device_ptr(), values.len() as i32);
            row
        });
        let second = stream.upload(&[second])?;
        unsafe { kernels::sum_rows(&stream, Launch::new(1, 1), first, &second, &mut out)? };
    }
    assert_eq!(stream.download(&out)?, [126]);
    Ok(())
}

#[test]
fn each_launch_gets_its_own_large_arguments() -> Result<()> {
    let stream = stream();
    let mut out = stream.zeros::<i32>(3)?;
    for index in 0..3 {
        let [a, b] = [100 * index, index].map(|value| kernels::Large {
            values: [value; 600],
        });
        unsafe { kernels::pick(&stream, Launch::new(1, 1), a, index, b, &mut out)? };
    }
    assert_eq!(stream.download(&out)?, [0, 99, 198]);
    Ok(())
}

#[test]
fn a_launch_beyond_a_limit_names_the_kernel_and_the_limit() {
    let stream = stream();
    let refusal = |launch| {
        let error = unsafe { kernels::add(&stream, launch, 0, Null, 0, Null) }.unwrap_err();
        error.to_string()
    };
    for (launch, expected) in [
        (Launch::new(0, 1), "a grid of 0 x 1 x 1 is empty"),
        (Launch::new(-1, 1), "a grid of 0 x 1 x 1 is empty"),
        (Launch::new(0, 1), "a grid of 0 x 1 x 1 is empty"),
        (Launch::new(1, (4, 0)), "a block of 4 x 0 x 1 is empty"),
        (
            Launch::new(1, (8, 9)),
            "a block of 72 threads is beyond its limit of 64",
        ),
        (
            Launch::new((1_u64 << 32) + 1, 1),
            "a grid of 4294967297 x 1 x 1 is beyond its limit of",
        ),
        (
            Launch::new(1 << 26, 64),
            "a grid of 67108864 x 1 x 1 is beyond its limit of",
        ),
    ] {
        let message = refusal(launch);
        assert!(
            message.starts_with(&format!("cannot launch `add`: {expected}")),
            "{message}"
        );
    }

    let all = stream.device().properties().shared_memory_per_block;
    let error = unsafe { kernels::reverse(&stream, Launch::new(1, 1).shared_memory(all), Null) };
    let Err(Error::Launch {
        kernel,
        limit: Limit::SharedMemory { asked, limit },
    }) = error
    else {
        panic!("{error:?}");
    };
    assert_eq!((kernel, asked, limit), ("reverse", all, all - 256));
}
