//! Streams.

use super::state::{current_device, emulation, stream};
use crate::api::Scope;
use crate::driver::hip_abi::STREAM_NON_BLOCKING;
use crate::driver::{NullStreamOrder, RawStream};
use crate::host::exports::exports;
use crate::host::out::{Out, put};
use crate::host::status::{Code, run};
use crate::host::streams;

exports! {
    hipStreamCreate(_),
    // All streams have the same priority.
    hipStreamCreateWithFlags(_, _) = hipStreamCreateWithPriority,
    hipDeviceGetStreamPriorityRange(_, _),
    hipStreamGetPriority(_, _),
    hipStreamGetFlags(_, _),
    hipStreamDestroy(_),
    hipStreamQuery(_),
    hipStreamSynchronize(_),
    hipLaunchHostFunc(_, _, _),
    hipStreamAddCallback(_, _, _),
}

extern "C" fn hipStreamCreate(out: Out<'_, RawStream>) -> Code {
    hipStreamCreateWithFlags(out, 0)
}

extern "C" fn hipStreamCreateWithFlags(out: Out<'_, RawStream>, flags: u32) -> Code {
    run(|| {
        let out = out.filter(|_| flags & !STREAM_NON_BLOCKING == 0);
        let (out, device) = (out.ok_or(Code::INVALID_VALUE)?, current_device());
        let raw = device.driver()?.create_stream(streams::order_for(flags))?;
        streams::note_creation(raw, device, flags);
        put(Some(out), raw)
    })
}

extern "C" fn hipDeviceGetStreamPriorityRange(least: Out<'_, i32>, greatest: Out<'_, i32>) -> Code {
    for priority in [least, greatest].into_iter().flatten() {
        priority.write(0);
    }
    Code::SUCCESS
}

unsafe extern "C" fn hipStreamGetPriority(raw: RawStream, priority: Out<'_, i32>) -> Code {
    // SAFETY: the caller passes a stream.
    run(|| unsafe { stream(raw) }.and_then(|_| put(priority, 0)))
}

unsafe extern "C" fn hipStreamGetFlags(raw: RawStream, flags: Out<'_, u32>) -> Code {
    // SAFETY: the caller passes a stream.
    run(|| match unsafe { stream(raw)? }.order {
        NullStreamOrder::Independent => put(flags, STREAM_NON_BLOCKING),
        NullStreamOrder::Ordered => put(flags, 0),
    })
}

unsafe extern "C" fn hipStreamDestroy(raw: RawStream) -> Code {
    // SAFETY: the caller gives the stream up.
    run(|| unsafe { streams::destroy(raw) })
}

unsafe extern "C" fn hipStreamQuery(raw: RawStream) -> Code {
    // SAFETY: the caller passes a stream.
    run(|| unsafe {
        let stream = stream(raw)?;
        let (device, faults) = (stream.device, stream.device.faults());
        let so_far = Scope::Before(faults.point(stream.source()));
        if !emulation(device).is_idle(stream.raw)? {
            return Err(Code::NOT_READY);
        }
        Ok(device.wait_for(so_far, || Ok(()))?)
    })
}

unsafe extern "C" fn hipStreamSynchronize(raw: RawStream) -> Code {
    // SAFETY: the caller passes a stream.
    run(|| Ok(unsafe { stream(raw)? }.synchronize()?))
}

/// What host code passes to a function of its own, on whichever thread that runs.
type UserData = usize;

unsafe extern "C" fn hipLaunchHostFunc(
    raw: RawStream,
    function: Option<unsafe extern "C" fn(UserData)>,
    data: UserData,
) -> Code {
    // SAFETY: the caller passes a stream, and a function that takes `data`.
    run(|| unsafe {
        let (function, stream) = (function.ok_or(Code::INVALID_VALUE)?, stream(raw)?);
        let call = Box::new(move || function(data));
        Ok(emulation(stream.device).call(stream.raw, call)?)
    })
}

/// The callback is told of a fault, which the stream's next wait still reports.
unsafe extern "C" fn hipStreamAddCallback(
    raw: RawStream,
    callback: Option<unsafe extern "C" fn(RawStream, Code, UserData)>,
    data: UserData,
) -> Code {
    // SAFETY: the caller passes a stream, and a function that takes `data`.
    run(|| unsafe {
        let (callback, stream) = (callback.ok_or(Code::INVALID_VALUE)?, stream(raw)?);
        let (device, faults) = (stream.device, stream.device.faults());
        let so_far = Scope::Before(faults.point(stream.source()));
        let call = Box::new(move || {
            let status = match faults.has_failed(so_far) {
                Ok(false) => Code::SUCCESS,
                Ok(true) => Code::ASSERT,
                Err(error) => error.into(),
            };
            callback(raw, status, data);
        });
        Ok(emulation(device).call(stream.raw, call)?)
    })
}
