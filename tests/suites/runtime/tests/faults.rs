//! A wait for the whole device takes every fault, so these tests take turns in their own process.

#![allow(
    clippy::undocumented_unsafe_blocks,
    reason = "each launch is the point of the test"
)]

use std::sync::{Mutex, MutexGuard, PoisonError};
use std::thread;

use hipspv::{Device, Error, Launch, Result, Stream};
use runtime_suite as kernels;

const HIP_ERROR_ASSERT: i32 = 710;

fn alone() -> MutexGuard<'static, ()> {
    static TURN: Mutex<()> = Mutex::new(());
    TURN.lock().unwrap_or_else(PoisonError::into_inner)
}

fn launch(stream: &Stream, way: i32) {
    unsafe { kernels::fail_in(stream, Launch::new(2, 8), way) }.unwrap();
}

/// Waits for a stream, which must report the failure of this `way` and no other.
fn expect(stream: &Stream, way: i32) {
    let message = stream.synchronize().err().map(|error| match error {
        Error::Fault(fault) => fault.message,
        other => panic!("{other}"),
    });
    assert_eq!(message, (way != 0).then(|| format!("way != {way}")));
}

#[test]
fn a_failed_assertion_is_reported_once_to_whoever_waits() -> Result<()> {
    let _alone = alone();
    let device = Device::open()?;
    let (stream, other, bystander) = (device.stream()?, device.stream()?, device.stream()?);
    let mut out = stream.zeros::<i32>(1)?;
    let one = Launch::new(1, 1);

    unsafe { kernels::require_positive(&stream, one, -1, &mut out)? };
    bystander.synchronize()?;
    let outcome = stream.synchronize();
    let Err(Error::Fault(fault)) = outcome else {
        panic!("{outcome:?}");
    };
    assert!(fault.file.ends_with("faults.hip"), "{fault}");
    assert!(fault.message.contains("n > 0"), "{fault}");
    assert_eq!(fault.line, 4);

    unsafe { kernels::require_positive(&stream, one, 3, &mut out)? };
    assert_eq!(stream.download(&out)?, [3]);

    unsafe { kernels::require_positive(&stream, one, 0, &mut out)? };
    assert!(matches!(other.download(&out), Err(Error::Fault(_))));
    assert!(matches!(stream.synchronize(), Err(Error::Fault(_))));
    stream.synchronize()?;

    assert_eq!(
        unsafe { kernels::launch_with(0, out.as_mut_ptr()) },
        HIP_ERROR_ASSERT
    );
    assert_eq!(unsafe { kernels::launch_with(1, out.as_mut_ptr()) }, 0);
    Ok(())
}

#[test]
fn streams_that_run_one_kernel_side_by_side_each_get_their_own_fault() -> Result<()> {
    let _alone = alone();
    let device = Device::open()?;
    thread::scope(|scope| {
        for way in 0..3 {
            scope.spawn(move || {
                let stream = device.stream().unwrap();
                for _ in 0..200 {
                    launch(&stream, way);
                    expect(&stream, way);
                }
            });
        }
    });
    Ok(())
}

#[test]
fn more_streams_than_records_each_get_their_own_fault() -> Result<()> {
    let _alone = alone();
    let device = Device::open()?;
    let streams = (0..100).map(|n| Ok((device.stream()?, n % 3)));
    let streams = streams.collect::<Result<Vec<_>>>()?;
    for (stream, way) in &streams {
        launch(stream, *way);
    }
    for (stream, _) in &streams {
        launch(stream, 0);
    }
    for (stream, way) in streams.iter().rev() {
        expect(stream, *way);
    }
    Ok(())
}

#[test]
fn kernels_that_can_fail_can_still_wait_for_each_other() -> Result<()> {
    let _alone = alone();
    let device = Device::open()?;
    if device.properties().compute_units < 2 {
        return Ok(());
    }
    let streams = [device.stream()?, device.stream()?];
    let flags = streams[0].upload(&[0, 0])?;
    for (stream, own) in streams.iter().zip(0..) {
        unsafe { kernels::shake_hands(stream, Launch::new(1, 1), flags.device_ptr(), own)? };
    }
    device.synchronize()?;
    assert_eq!(streams[0].download(&flags)?, [1, 1]);
    Ok(())
}

#[test]
fn host_codes_streams_each_get_their_own_fault() -> Result<()> {
    let _alone = alone();
    let stream = Device::open()?.stream()?;
    let mut out = stream.upload(&[0])?;
    assert_eq!(
        unsafe { kernels::fail_on_one_of_two_streams(out.as_mut_ptr()) },
        0
    );

    unsafe { kernels::fail_on_the_null_stream() };
    thread::scope(|scope| {
        scope.spawn(|| expect(&stream, 0));
    });
    assert!(matches!(stream.download(&out), Err(Error::Fault(_))));
    expect(&stream, 0);
    Ok(())
}
