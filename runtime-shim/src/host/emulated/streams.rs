//! Streams.

use std::ffi::c_void;

use super::{current_device, owner_of, stream};
use crate::backend::hip::api::STREAM_NON_BLOCKING;
use crate::backend::opencl::OpenClDriver;
use crate::backend::{NullStreamOrder, RawStream};
use crate::host::status::{Code, run};
use crate::host::{Out, exports, put};

exports!(
    hipStreamCreate,
    // All streams have the same priority.
    hipStreamCreateWithFlags = hipStreamCreateWithPriority,
    hipDeviceGetStreamPriorityRange,
    hipStreamGetPriority,
    hipStreamGetFlags,
    hipStreamDestroy,
    hipStreamQuery,
    hipStreamSynchronize,
    hipLaunchHostFunc,
    hipStreamAddCallback,
);

extern "C" fn hipStreamCreate(out: Out<'_, RawStream>) -> Code {
    hipStreamCreateWithFlags(out, 0)
}

extern "C" fn hipStreamCreateWithFlags(out: Out<'_, RawStream>, flags: u32) -> Code {
    run(|| {
        let (out, order) = match (out, flags) {
            (Some(out), 0) => (out, NullStreamOrder::Ordered),
            (Some(out), STREAM_NON_BLOCKING) => (out, NullStreamOrder::Independent),
            _ => return Err(Code::INVALID_VALUE),
        };
        put(Some(out), current_device().driver()?.create_stream(order)?)
    })
}

extern "C" fn hipDeviceGetStreamPriorityRange(least: Out<'_, i32>, greatest: Out<'_, i32>) -> Code {
    for priority in [least, greatest].into_iter().flatten() {
        priority.write(0);
    }
    Code::SUCCESS
}

extern "C" fn hipStreamGetPriority(_: RawStream, priority: Out<'_, i32>) -> Code {
    run(|| put(priority, 0))
}

unsafe extern "C" fn hipStreamGetFlags(raw: RawStream, flags: Out<'_, u32>) -> Code {
    run(|| {
        // SAFETY: the caller passes a stream.
        let device = unsafe { stream(raw)? }.device;
        match OpenClDriver::of(device).order_of(raw) {
            Some(NullStreamOrder::Independent) => put(flags, STREAM_NON_BLOCKING),
            _ => put(flags, 0),
        }
    })
}

unsafe extern "C" fn hipStreamDestroy(raw: RawStream) -> Code {
    run(|| {
        let driver = owner_of(raw)?.driver()?;
        // SAFETY: it is a stream of this device, which the caller gives up.
        unsafe {
            driver.synchronize_stream(raw)?;
            driver.destroy_stream(raw);
        }
        Ok(())
    })
}

unsafe extern "C" fn hipStreamQuery(raw: RawStream) -> Code {
    // SAFETY: the caller passes a stream.
    run(|| unsafe {
        let stream = stream(raw)?;
        let is_idle = OpenClDriver::of(stream.device).is_idle(stream.raw)?;
        is_idle.then_some(()).ok_or(Code::NOT_READY)
    })
}

unsafe extern "C" fn hipStreamSynchronize(raw: RawStream) -> Code {
    // SAFETY: the caller passes a stream.
    run(|| Ok(unsafe { stream(raw)? }.synchronize()?))
}

/// The calling thread waits for the stream and runs the function, which keeps HIP's order.
unsafe extern "C" fn hipLaunchHostFunc(
    raw: RawStream,
    function: Option<unsafe extern "C" fn(*mut c_void)>,
    data: *mut c_void,
) -> Code {
    // SAFETY: the caller passes a stream, and a function that takes `data`.
    run(|| unsafe {
        let function = function.ok_or(Code::INVALID_VALUE)?;
        stream(raw)?.synchronize()?;
        function(data);
        Ok(())
    })
}

/// Likewise.
unsafe extern "C" fn hipStreamAddCallback(
    raw: RawStream,
    callback: Option<unsafe extern "C" fn(RawStream, Code, *mut c_void)>,
    data: *mut c_void,
) -> Code {
    // SAFETY: the caller passes a stream, and a function that takes `data`.
    run(|| unsafe {
        callback.ok_or(Code::INVALID_VALUE)?(raw, hipStreamSynchronize(raw), data);
        Ok(())
    })
}
