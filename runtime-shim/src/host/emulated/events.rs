//! HIP's events, which unlike OpenCL's exist before they are recorded, and can be recorded again.

use std::sync::{Arc, Mutex};

use super::stream;
use crate::Event;
use crate::backend::hip::api::EVENT_DISABLE_TIMING;
use crate::backend::{RawStream, Timing};
use crate::host::status::{Code, run};
use crate::host::{Out, exports, put};
use crate::sync::lock;

exports!(
    hipEventCreate,
    hipEventCreateWithFlags,
    hipEventDestroy,
    hipEventRecord,
    hipEventQuery,
    hipEventSynchronize,
    hipEventElapsedTime,
    hipStreamWaitEvent,
);

struct HostEvent {
    timing: Timing,
    latest: Mutex<Option<Arc<Event>>>,
}

type Handle<'a> = Option<&'a HostEvent>;

/// The latest recording. An event that has none counts as complete.
fn latest(event: Handle<'_>) -> Result<Option<Arc<Event>>, Code> {
    Ok(lock(&event.ok_or(Code::INVALID_HANDLE)?.latest).clone())
}

extern "C" fn hipEventCreate(out: Out<'_, Box<HostEvent>>) -> Code {
    hipEventCreateWithFlags(out, 0)
}

extern "C" fn hipEventCreateWithFlags(out: Out<'_, Box<HostEvent>>, flags: u32) -> Code {
    let timing = if flags & EVENT_DISABLE_TIMING == 0 {
        Timing::On
    } else {
        Timing::Off
    };
    let latest = Mutex::default();
    run(|| put(out, Box::new(HostEvent { timing, latest })))
}

extern "C" fn hipEventDestroy(event: Option<Box<HostEvent>>) -> Code {
    run(|| event.map(drop).ok_or(Code::INVALID_HANDLE))
}

unsafe extern "C" fn hipEventRecord(event: Handle<'_>, raw: RawStream) -> Code {
    run(|| {
        let event = event.ok_or(Code::INVALID_HANDLE)?;
        // SAFETY: the caller passes a stream.
        let recorded = unsafe {
            let stream = stream(raw)?;
            Event::record(stream.device, stream.raw, stream.lane, event.timing)?
        };
        *lock(&event.latest) = Some(Arc::new(recorded));
        Ok(())
    })
}

extern "C" fn hipEventQuery(event: Handle<'_>) -> Code {
    run(|| match latest(event)? {
        Some(event) if !event.is_complete()? => Err(Code::NOT_READY),
        _ => Ok(()),
    })
}

extern "C" fn hipEventSynchronize(event: Handle<'_>) -> Code {
    run(|| Ok(latest(event)?.map_or(Ok(()), |event| event.synchronize())?))
}

/// It waits for both events, where HIP may say that they are not ready.
extern "C" fn hipEventElapsedTime(
    milliseconds: Out<'_, f32>,
    start: Handle<'_>,
    end: Handle<'_>,
) -> Code {
    let timed = |event: Handle<'_>| {
        latest(event.filter(|event| event.timing == Timing::On))?.ok_or(Code::INVALID_HANDLE)
    };
    run(|| {
        put(
            milliseconds,
            (timed(end)?.seconds_since(&*timed(start)?)? * 1e3) as f32,
        )
    })
}

unsafe extern "C" fn hipStreamWaitEvent(raw: RawStream, event: Handle<'_>) -> Code {
    run(|| {
        // SAFETY: the caller passes a stream.
        let stream = unsafe { stream(raw)? };
        Ok(latest(event)?.map_or(Ok(()), |event| stream.wait(&event))?)
    })
}
