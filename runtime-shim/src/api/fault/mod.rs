//! Brings a kernel's failed `assert` or `abort` back to the stream that launched it.
//!
//! A kernel leaves its fault in one of its module's *records*. A stream has a record to itself
//! from a launch until its next wait, so whatever is found there is that stream's. Where a module
//! has too few records, streams take turns.

mod books;
mod faults;
mod record;
mod scope;

pub(crate) use self::faults::Faults;
pub(crate) use self::record::Watch;
pub(crate) use self::scope::{HostThread, Point, Scope, Source};
