//! Brings a kernel's failed `assert` or `abort` back to the stream that launched it.
//!
//! A kernel writes its fault to one of its module's *records* in device memory. A stream has a
//! record to itself from a launch until its next wait, so a fault found there must come from that
//! stream. If a module has fewer records than there are streams that use it, the streams take
//! turns.

mod books;
mod faults;
mod record;
mod scope;

pub(crate) use self::faults::Faults;
pub(crate) use self::record::Watch;
pub(crate) use self::scope::{HostThread, Point, Scope, Source};
