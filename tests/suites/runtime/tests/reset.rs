//! `hipDeviceReset` takes all of host code's things, and a runtime may give a destroyed stream's
//! handle to the next. So this test has a process to itself.

#![allow(
    clippy::undocumented_unsafe_blocks,
    reason = "each call is the point of the test"
)]

use std::ptr;

use hipspv::{Buffer, Device, DevicePtr, Error, Launch, Result, Stream};
use runtime_suite as kernels;

#[test]
fn a_reset_takes_what_is_host_codes_and_leaves_what_is_rusts() -> Result<()> {
    let device = Device::open()?;
    let (stream, failing) = (device.stream()?, device.stream()?);
    let mut out = stream.upload(&[0, 0])?;
    let given_up = stream.upload(&[9])?.into_raw();
    let (mut start, mut raw) = (ptr::null_mut(), ptr::null_mut());
    assert_eq!(unsafe { kernels::allocate_sevens(2, &mut start) }, 0);
    assert_eq!(unsafe { kernels::create_stream(&mut raw) }, 0);
    let adopted = unsafe { Buffer::from_raw(device, DevicePtr::from_raw(start), 2) };
    let borrowed = unsafe { Stream::from_raw(device, raw) };
    kernels::counter.write(&stream, &6)?;
    unsafe { kernels::give_up(&failing, Launch::new(1, 1))? };

    assert_eq!(unsafe { kernels::reset_device(out.as_mut_ptr()) }, 0);
    assert_eq!(unsafe { kernels::use_destroyed_handles() }, 0);

    assert_eq!(kernels::level.read(&stream)?, 3);
    assert_eq!(kernels::counter.read(&stream)?, 6, "it has no host code");
    assert!(matches!(failing.synchronize(), Err(Error::Fault(_))));
    assert_eq!(borrowed.download(&adopted)?, [7, 7]);
    assert_eq!(stream.download(&out)?[1], 3);
    let taken_back = unsafe { Buffer::from_raw(device, given_up, 1) };
    assert_eq!(stream.download(&taken_back)?, [9]);
    Ok(())
}
