//! Streams, events and memory as drivers know them, and the choices that come with each.

use std::ffi::c_void;

use super::pointer::DevicePtr;

/// The alignment that every driver gives to every allocation.
pub(crate) const ALLOCATION_ALIGNMENT: usize = 128;

/// A stream as host code sees it. Null is the device's null stream.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(transparent)]
pub(crate) struct RawStream(pub(crate) *mut c_void);

impl RawStream {
    pub(crate) const NULL: Self = Self(std::ptr::null_mut());
}

/// An event that has been recorded.
#[derive(Clone, Copy, Debug)]
#[repr(transparent)]
pub(crate) struct RawEvent(pub(crate) *mut c_void);

// SAFETY: HIP and OpenCL let any thread use a stream.
unsafe impl Send for RawStream {}
// SAFETY: as above.
unsafe impl Sync for RawStream {}
// SAFETY: HIP and OpenCL let any thread use an event.
unsafe impl Send for RawEvent {}
// SAFETY: as above.
unsafe impl Sync for RawEvent {}

/// Where an allocation lives.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Memory {
    Device,
    /// The host's, for copies that do not wait.
    Pinned,
    /// Where both the host and kernels can use it.
    Managed,
}

/// How far the host and a device's kernels can use the same memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Sharing {
    None,
    /// The host must leave managed memory alone while a kernel may use it.
    InTurns,
    Concurrent,
}

/// Whether a stream takes turns with the null stream, as HIP's streams do by default.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum NullStreamOrder {
    Ordered,
    Independent,
}

/// Whether a call returns once its work is queued, or once the stream has done it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Completion {
    Queue,
    Wait,
}

/// Whether an event notes the time.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Timing {
    Off,
    On,
}

/// The extent and the kind of one allocation.
#[derive(Clone, Copy)]
pub(crate) struct Region {
    pub(crate) start: DevicePtr<u8>,
    pub(crate) bytes: usize,
    pub(crate) memory: Memory,
    /// False for pinned memory on a device that can share none with the host.
    pub(crate) is_visible_to_kernels: bool,
}
