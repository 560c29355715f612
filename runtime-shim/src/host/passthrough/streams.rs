//! Streams and events, which are noted for `hipDeviceReset` and for the faults that they wait for.

use std::ptr;
use std::sync::Mutex;
use std::sync::atomic::Ordering;
use std::time::Duration;

use super::vendor::{CAPTURES, current_device, may_have_faults, stream, vendor};
use super::waits::{after_waiting, checked};
use super::wrappers::wrappers;
use crate::api::{Device, Ledger, Point, Scope, Stream};
use crate::driver::{RawEvent, RawStream, Timing};
use crate::host::status::Code;
use crate::host::streams;
use crate::host::streams::{PER_THREAD_STREAM, STREAMS};
use crate::support::{Quarantine, lock, poll};

static EVENTS: Ledger<State> = Ledger::new();

/// Runtimes do not check an event's handle, so a destroyed event waits here before the runtime is
/// told. Until then a stale handle can be refused.
static DESTROYED: Mutex<Quarantine<RawEvent>> = Mutex::new(Quarantine::new());

#[derive(Clone, Copy)]
enum State {
    New,
    Recorded(Point),
    Destroyed,
}

wrappers! {
    hipStreamCreate(out: *mut RawStream) |theirs| create_stream(theirs, out, 0);
    hipStreamCreateWithFlags(out: *mut RawStream, flags: u32)
        |theirs| create_stream(theirs, out, flags);
    hipStreamCreateWithPriority(out: *mut RawStream, flags: u32, priority: i32)
        |theirs| create_stream(theirs, out, flags);
    hipStreamDestroy(raw: RawStream) |theirs| match STREAMS.get(raw.0.addr()) {
        Some(_) if may_have_faults() => streams::destroy(raw),
        // A stale handle may have the address of one of Rust's streams, which must be kept.
        None if current_device()?.lanes().has(raw) => Err(Code::INVALID_HANDLE),
        _ => {
            STREAMS.remove(raw.0.addr());
            theirs()
        }
    };
    hipStreamQuery(raw: RawStream) |theirs| {
        match theirs() {
            Err(Code::NOT_READY) if !vendor().hip.can_query_streams() => query(&stream(raw)?)?,
            answer => answer?,
        }
        after_waiting(raw, || Ok(()))
    };
    hipStreamGetFlags(raw: RawStream, flags: *mut u32) |theirs| theirs();
    hipStreamSynchronize(raw: RawStream) |theirs| {
        // Each thread has its own such stream, so this wait leaves the work of the others running.
        if raw.0.addr() == PER_THREAD_STREAM {
            return after_waiting(raw, theirs);
        }
        let stream = stream(raw)?;
        checked(stream.device, Scope::Stream(stream.source()), theirs)
    };
    hipStreamWaitEvent(raw: RawStream, event: RawEvent, flags: u32) |theirs| {
        let stream = stream(raw)?;
        if let Some((device, point)) = point_of(event)?
            && device == stream.device
        {
            device.faults().inherit(stream.source(), point);
        }
        let hip = vendor().hip;
        if hip.can_queue_waits() || CAPTURES.load(Ordering::SeqCst) {
            return theirs();
        }
        refuse_if_stale(raw)?;
        Code((hip.api.hipEventSynchronize)(event)).into_result()
    };

    hipEventCreate(out: *mut RawEvent) |theirs| create_event(theirs, out);
    hipEventCreateWithFlags(out: *mut RawEvent, flags: u32) |theirs| create_event(theirs, out);
    hipEventDestroy(event: RawEvent) |theirs| match EVENTS.get(event.0.addr()) {
        None => theirs(),
        Some((_, State::Destroyed)) => Err(Code::INVALID_HANDLE),
        Some((device, _)) => {
            retire(device, event);
            Ok(())
        }
    };
    hipEventRecord(event: RawEvent, raw: RawStream) |theirs| {
        point_of(event)?;
        theirs()?;
        if EVENTS.get(event.0.addr()).is_some() {
            let stream = stream(raw)?;
            let point = stream.device.faults().point(stream.source());
            EVENTS.insert(event.0.addr(), stream.device, State::Recorded(point));
        }
        Ok(())
    };
    hipEventQuery(event: RawEvent) |theirs| {
        let point = point_of(event)?;
        theirs().and_then(|()| after_event(point, || Ok(())))
    };
    hipEventSynchronize(event: RawEvent) |theirs| after_event(point_of(event)?, theirs);
    hipEventElapsedTime(milliseconds: *mut f32, start: RawEvent, end: RawEvent)
        |theirs| point_of(start).and(point_of(end)).and_then(|_| theirs());
}

/// Lets the runtime refuse a handle that is not, or is no longer, one of its streams.
pub(super) fn refuse_if_stale(raw: RawStream) -> Result<(), Code> {
    if streams::is_default(raw) {
        return Ok(());
    }
    // SAFETY: the runtime checks the handle, and stores one number.
    unsafe { hipStreamGetFlags(raw, &mut 0) }.into_result()
}

/// `hipStreamQuery`, by way of an event. That takes a moment even in an idle stream.
fn query(stream: &Stream) -> Result<(), Code> {
    const MOMENT: Duration = Duration::from_millis(1);

    let end = stream.mark(Timing::Off)?;
    poll(MOMENT, || end.is_complete().unwrap_or(true));
    end.is_complete()?.then_some(()).ok_or(Code::NOT_READY)
}

/// # Safety
///
/// If `theirs` succeeds, it must have stored a stream at `out`.
unsafe fn create_stream(
    theirs: impl FnOnce() -> Result<(), Code>,
    out: *mut RawStream,
    flags: u32,
) -> Result<(), Code> {
    theirs()?;
    // SAFETY: promised by the caller.
    streams::note_creation(unsafe { *out }, current_device()?, flags);
    Ok(())
}

/// # Safety
///
/// If `theirs` succeeds, it must have stored an event at `out`.
unsafe fn create_event(
    theirs: impl FnOnce() -> Result<(), Code>,
    out: *mut RawEvent,
) -> Result<(), Code> {
    theirs()?;
    // SAFETY: promised by the caller.
    let handle = unsafe { *out }.0.expose_provenance();
    EVENTS.insert(handle, current_device()?, State::New);
    Ok(())
}

/// Where an event was last recorded, if it is one of host code's. It fails for a destroyed one.
fn point_of(event: RawEvent) -> Result<Option<(Device, Point)>, Code> {
    match EVENTS.get(event.0.addr()) {
        Some((_, State::Destroyed)) => Err(Code::INVALID_HANDLE),
        Some((device, State::Recorded(point))) => Ok(Some((device, point))),
        _ => Ok(None),
    }
}

fn after_event(
    point: Option<(Device, Point)>,
    wait: impl FnOnce() -> Result<(), Code>,
) -> Result<(), Code> {
    match point {
        Some((device, point)) => checked(device, Scope::Before(point), wait),
        None => wait(),
    }
}

fn retire(device: Device, event: RawEvent) {
    EVENTS.insert(event.0.addr(), device, State::Destroyed);
    let oldest = lock(&DESTROYED).admit(event);
    if let Some(oldest) = oldest {
        EVENTS.remove(oldest.0.addr());
        // SAFETY: host code has given the event up, and the runtime still has it.
        unsafe { (vendor().hip.api.hipEventDestroy)(oldest) };
    }
}

pub(super) fn destroy_events(device: Device) {
    for handle in EVENTS.handles_on(device) {
        let event = RawEvent(ptr::with_exposed_provenance_mut(handle));
        if EVENTS.get(handle).is_some() && point_of(event).is_ok() {
            retire(device, event);
        }
    }
}
