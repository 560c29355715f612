//! The host functions return zero, or the line of the check that failed.

use std::ffi::CStr;
use std::{ptr, thread};

use hipspv::{Backend, Buffer, Device, DevicePtr, Launch, Result};
use runtime_suite as kernels;

use crate::stream;

#[test]
fn rust_and_host_code_share_streams_buffers_and_kernels() -> Result<()> {
    let stream = stream();
    let mut start = ptr::null_mut();
    assert_eq!(unsafe { kernels::allocate_sevens(3, &mut start) }, 0);
    let mut values = unsafe { Buffer::from_raw(stream.device(), DevicePtr::from_raw(start), 3) };
    unsafe {
        kernels::scale(&stream, Launch::new(1, 2), 10, &mut values)?;
        assert_eq!(
            kernels::scale_on(stream.as_raw(), 1, 2, values.as_mut_ptr()),
            0
        );
    }
    assert_eq!(stream.download(&values)?, [140, 70, 7]);
    Ok(())
}

#[test]
fn rust_and_host_code_share_variables() -> Result<()> {
    let stream = stream();
    kernels::table.write(&stream, &[10, 2, 3, 4])?;
    assert_eq!(unsafe { kernels::use_variable() }, 0);
    assert_eq!(kernels::table.read(&stream)?, [20, 4, 6, 100]);
    Ok(())
}

#[test]
fn streams_take_turns_with_the_null_stream_on_any_thread() {
    thread::scope(|scope| {
        for _ in 0..2 {
            scope.spawn(|| assert_eq!(unsafe { kernels::take_turns_with_the_null_stream() }, 0));
        }
    });
}

#[test]
fn events_work() {
    assert_eq!(unsafe { kernels::use_events() }, 0);
}

#[test]
fn the_grid_that_occupancy_allows_runs_at_once_and_a_larger_is_refused() {
    assert_eq!(unsafe { kernels::launch_cooperatively() }, 0);
}

#[test]
fn managed_and_pitched_memory_work() {
    assert_eq!(unsafe { kernels::use_memory() }, 0);
}

#[test]
fn host_code_sees_the_device_that_rust_does() -> Result<()> {
    let properties = Device::open()?.properties();
    let (mut name, mut threads, mut units, mut shared) = ([0; 256], 0, 0, 0);
    assert_eq!(
        unsafe { kernels::describe(name.as_mut_ptr(), &mut threads, &mut units, &mut shared) },
        0
    );
    assert_eq!(
        unsafe { CStr::from_ptr(name.as_ptr()) }.to_string_lossy(),
        properties.name
    );
    assert_eq!(threads.min(1024) as u32, properties.max_threads_per_block);
    assert_eq!(units as u32, properties.compute_units);
    assert_eq!(shared, properties.shared_memory_per_block);

    if properties.backend == Backend::OpenCl {
        assert_eq!(unsafe { kernels::check_our_own_answers() }, 0);
        assert_eq!(unsafe { kernels::hold_a_stream_in_a_host_function() }, 0);
        assert_eq!(unsafe { kernels::use_registered_memory() }, 0);
    }
    Ok(())
}
