//! A fault goes to every stream that may have caused it, so this test has a process to itself.

#![allow(
    clippy::undocumented_unsafe_blocks,
    reason = "each launch is the point of the test"
)]

use hipspv::{Device, Error, Launch, Result};
use runtime_suite as kernels;

const HIP_ERROR_ASSERT: i32 = 710;

#[test]
fn a_failed_assertion_is_reported_once_to_whoever_waits() -> Result<()> {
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
