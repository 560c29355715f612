//! The streams that host code has created, on any backend.

use super::status::Code;
use crate::api::{Device, Ledger, Stream};
use crate::driver::hip_abi::STREAM_NON_BLOCKING;
use crate::driver::{NullStreamOrder, RawStream};

pub(super) static STREAMS: Ledger<NullStreamOrder> = Ledger::new();

/// The value of `hipStreamPerThread`. That of `hipStreamLegacy` is 1.
pub(super) const PER_THREAD_STREAM: usize = 2;

/// Whether `raw` is the null stream, `hipStreamLegacy` or `hipStreamPerThread`. The null stream can
/// stand for all three, since it orders more work than they do and never less.
#[inline]
pub(super) fn is_default(raw: RawStream) -> bool {
    raw.0.addr() <= PER_THREAD_STREAM
}

#[inline]
pub(super) fn null_stream(device: Device) -> Stream {
    // SAFETY: the null stream is always valid.
    unsafe { Stream::of_host_code(device, RawStream::NULL, NullStreamOrder::Ordered) }
}

pub(super) fn order_for(flags: u32) -> NullStreamOrder {
    if flags & STREAM_NON_BLOCKING == 0 {
        NullStreamOrder::Ordered
    } else {
        NullStreamOrder::Independent
    }
}

pub(super) fn note_creation(raw: RawStream, device: Device, flags: u32) {
    STREAMS.insert(raw.0.expose_provenance(), device, order_for(flags));
}

/// Waits for one of host code's streams, destroys it, and reports its fault.
///
/// # Safety
///
/// Nothing may use the stream any more.
pub(super) unsafe fn destroy(raw: RawStream) -> Result<(), Code> {
    let (device, order) = STREAMS.remove(raw.0.addr()).ok_or(Code::INVALID_HANDLE)?;
    // SAFETY: it was in the ledger, so it is a stream of this device, and ours alone to destroy.
    unsafe {
        let waited = Stream::of_host_code(device, raw, order).synchronize();
        device.driver()?.destroy_stream(raw);
        Ok(waited?)
    }
}
