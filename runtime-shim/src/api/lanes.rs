//! Gives each stream a bit, its *lane*, so that a set of streams fits in one atomic word.
//!
//! Each buffer notes which lanes have used it. A launch on the same lane as the buffer's last use
//! needs only an atomic load to find that out. Events are made only when work moves from one lane
//! to another.

use std::ops::{BitAnd, BitOr, Not};
use std::sync::Mutex;
use std::sync::atomic::{AtomicU64, Ordering};

use super::fault::Source;
use crate::driver::RawStream;
use crate::support::lock;

/// A set of lanes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct LaneSet(u64);

/// A [`LaneSet`] that threads share.
#[derive(Debug, Default)]
pub(crate) struct AtomicLaneSet(AtomicU64);

/// The streams of one device.
#[derive(Default)]
pub(crate) struct Lanes(Mutex<Vec<(LaneSet, Source)>>);

impl LaneSet {
    pub(crate) const NONE: Self = Self(0);
    /// The lane of all of host code's streams.
    pub(crate) const HOST: Self = Self(1 << 62);
    /// The lane that streams share once all the others are taken.
    const OVERFLOW: Self = Self(1 << 63);

    #[inline]
    pub(crate) fn meets(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }

    /// The lanes in this set that hold only one stream.
    #[inline]
    pub(crate) fn private(self) -> Self {
        self & !(Self::HOST | Self::OVERFLOW)
    }
}

impl AtomicLaneSet {
    #[inline]
    pub(crate) fn get(&self) -> LaneSet {
        LaneSet(self.0.load(Ordering::SeqCst))
    }

    pub(crate) fn set(&self, lanes: LaneSet) {
        self.0.store(lanes.0, Ordering::SeqCst);
    }

    #[inline]
    pub(crate) fn insert(&self, lanes: LaneSet) {
        if self.get() & lanes != lanes {
            self.0.fetch_or(lanes.0, Ordering::SeqCst);
        }
    }
}

impl Lanes {
    /// Finds a lane for `stream`, which must stay valid until it has left.
    pub(crate) fn enter(&self, stream: Source) -> LaneSet {
        let mut streams = lock(&self.0);
        let taken = streams.iter().fold(LaneSet::NONE, |all, s| all | s.0);
        let lane = match (!taken).private().0 {
            0 => LaneSet::OVERFLOW,
            free => LaneSet(1 << free.trailing_zeros()),
        };
        streams.push((lane, stream));
        lane
    }

    /// Frees a lane. Its stream must be idle, so that buffers which still name the lane have no
    /// work pending that the lane's next stream could miss.
    pub(crate) fn leave(&self, lane: LaneSet, stream: RawStream) {
        let mut streams = lock(&self.0);
        if let Some(index) = streams
            .iter()
            .position(|s| (s.0, s.1.stream) == (lane, stream))
        {
            streams.swap_remove(index);
        }
    }

    /// Whether Rust owns `stream`, or has borrowed it.
    pub(crate) fn has(&self, stream: RawStream) -> bool {
        lock(&self.0).iter().any(|s| s.1.stream == stream)
    }

    /// Calls `action` for each stream in `lanes`. None of them can leave meanwhile.
    pub(crate) fn each<T, E>(
        &self,
        lanes: LaneSet,
        action: impl Fn(Source) -> Result<T, E>,
    ) -> Result<Vec<T>, E> {
        if lanes == LaneSet::NONE {
            return Ok(Vec::new());
        }
        let streams = lock(&self.0);
        let chosen = streams.iter().filter(|(lane, _)| lane.meets(lanes));
        chosen.map(|&(_, stream)| action(stream)).collect()
    }
}

impl BitOr for LaneSet {
    type Output = Self;

    #[inline]
    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl BitAnd for LaneSet {
    type Output = Self;

    #[inline]
    fn bitand(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }
}

impl Not for LaneSet {
    type Output = Self;

    #[inline]
    fn not(self) -> Self {
        Self(!self.0)
    }
}
