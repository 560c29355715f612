//! HIP's events, which unlike a driver's exist before they are recorded, and can be recorded again.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex};

use super::state::{current_device, stream};
use crate::api::{Device, Event, Ledger};
use crate::driver::hip_abi::EVENT_DISABLE_TIMING;
use crate::driver::{RawStream, Timing};
use crate::host::exports::exports;
use crate::host::out::{Out, put};
use crate::host::status::{Code, run};
use crate::support::lock;

exports! {
    hipEventCreate(_),
    hipEventCreateWithFlags(_, _),
    hipEventDestroy(_),
    hipEventRecord(_, _),
    hipEventQuery(_),
    hipEventSynchronize(_),
    hipEventElapsedTime(_, _, _),
    hipStreamWaitEvent(_, _),
}

struct HostEvent {
    timing: Timing,
    latest: Mutex<Option<Arc<Event>>>,
}

/// What host code knows an event by. No handle is ever used twice.
type Handle = usize;

static EVENTS: Ledger<Arc<HostEvent>> = Ledger::new();

fn event(handle: Handle) -> Result<Arc<HostEvent>, Code> {
    Ok(EVENTS.get(handle).ok_or(Code::INVALID_HANDLE)?.1)
}

/// The latest recording. An event that has none counts as complete.
fn latest(handle: Handle) -> Result<Option<Arc<Event>>, Code> {
    Ok(lock(&event(handle)?.latest).clone())
}

pub(super) fn destroy_all(device: Device) {
    for handle in EVENTS.handles_on(device) {
        EVENTS.remove(handle);
    }
}

extern "C" fn hipEventCreate(out: Out<'_, Handle>) -> Code {
    hipEventCreateWithFlags(out, 0)
}

extern "C" fn hipEventCreateWithFlags(out: Out<'_, Handle>, flags: u32) -> Code {
    static NEXT: AtomicUsize = AtomicUsize::new(1);
    let timing = if flags & EVENT_DISABLE_TIMING == 0 {
        Timing::On
    } else {
        Timing::Off
    };
    run(|| {
        let (handle, latest) = (NEXT.fetch_add(1, Ordering::Relaxed), Mutex::default());
        put(out, handle)?;
        EVENTS.insert(
            handle,
            current_device(),
            Arc::new(HostEvent { timing, latest }),
        );
        Ok(())
    })
}

extern "C" fn hipEventDestroy(handle: Handle) -> Code {
    run(|| EVENTS.remove(handle).map(drop).ok_or(Code::INVALID_HANDLE))
}

unsafe extern "C" fn hipEventRecord(handle: Handle, raw: RawStream) -> Code {
    run(|| {
        let event = event(handle)?;
        // SAFETY: the caller passes a stream.
        let recorded = unsafe { stream(raw)? }.mark(event.timing)?;
        *lock(&event.latest) = Some(Arc::new(recorded));
        Ok(())
    })
}

extern "C" fn hipEventQuery(event: Handle) -> Code {
    run(|| match latest(event)? {
        Some(event) if !event.is_complete()? => Err(Code::NOT_READY),
        Some(event) => Ok(event.synchronize()?),
        None => Ok(()),
    })
}

extern "C" fn hipEventSynchronize(event: Handle) -> Code {
    run(|| Ok(latest(event)?.map_or(Ok(()), |event| event.synchronize())?))
}

/// It waits for both events, where HIP may say that they are not ready.
extern "C" fn hipEventElapsedTime(milliseconds: Out<'_, f32>, start: Handle, end: Handle) -> Code {
    let timed = |handle| {
        let is_timed = event(handle)?.timing == Timing::On;
        latest(handle)?
            .filter(|_| is_timed)
            .ok_or(Code::INVALID_HANDLE)
    };
    run(|| {
        put(
            milliseconds,
            (timed(end)?.seconds_since(&*timed(start)?)? * 1e3) as f32,
        )
    })
}

unsafe extern "C" fn hipStreamWaitEvent(raw: RawStream, event: Handle) -> Code {
    run(|| {
        // SAFETY: the caller passes a stream.
        let stream = unsafe { stream(raw)? };
        Ok(latest(event)?.map_or(Ok(()), |event| stream.wait(&event))?)
    })
}
