//! Where a launch comes from, and which launches' faults a wait reports.

use std::ptr;

use crate::driver::{NullStreamOrder, RawStream};

/// A stream, and who is using it.
#[derive(Clone, Copy)]
pub(crate) struct Source {
    pub(crate) stream: RawStream,
    pub(crate) order: NullStreamOrder,
    /// The thread whose host code is using the stream, or `None` if Rust is.
    pub(crate) host_thread: Option<HostThread>,
}

/// A thread that runs host code.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct HostThread(usize);

/// A place in a stream's work.
#[derive(Clone, Copy)]
pub(crate) struct Point {
    pub(super) source: Source,
    /// The number of the last account that had been opened.
    pub(super) last_account: u64,
}

/// What a wait is for.
#[derive(Clone, Copy)]
pub(crate) enum Scope {
    Device,
    /// The whole device, as host code waits for it. Faults of launches from Rust are not reported.
    HostCode,
    /// All the work that has been queued in a stream.
    Stream(Source),
    /// The work in a stream before a point.
    Before(Point),
}

impl HostThread {
    /// An address tells threads apart without the destructor that a `Thread` would need.
    #[inline]
    pub(crate) fn current() -> Self {
        thread_local!(static MARK: u8 = const { 0 });
        MARK.with(|mark| Self(ptr::from_ref(mark).addr()))
    }
}

impl Source {
    fn takes_turns_with(self, other: Self) -> bool {
        (self.stream.0.is_null() || other.stream.0.is_null())
            && [self.order, other.order] == [NullStreamOrder::Ordered; 2]
    }
}

impl Point {
    /// Whether it comes after the launches that `source` made under this account.
    pub(super) fn is_after(self, source: Source, account: u64) -> bool {
        self.source.stream == source.stream && account <= self.last_account
    }
}

impl Scope {
    /// Whether the wait reports the faults of `source` under this account.
    pub(super) fn covers(self, source: Source, account: u64) -> bool {
        let (waiter, last_account) = match self {
            Self::Device => return true,
            Self::HostCode => return source.host_thread.is_some(),
            Self::Stream(waiter) => (waiter, u64::MAX),
            Self::Before(point) => (point.source, point.last_account),
        };
        // A thread that launches on one stream and reads the result through the null stream, or the
        // other way round, must hear of a failure. Another thread's wait on the null stream must
        // not consume it.
        let is_own =
            || source.takes_turns_with(waiter) && source.host_thread == Some(HostThread::current());
        account <= last_account && (waiter.stream == source.stream || is_own())
    }

    /// Whether all the earlier work in `stream` has ended once the wait returns.
    pub(super) fn drains(self, stream: RawStream) -> bool {
        match self {
            Self::Device | Self::HostCode => true,
            Self::Stream(waiter) => waiter.stream == stream,
            Self::Before(_) => false,
        }
    }
}
