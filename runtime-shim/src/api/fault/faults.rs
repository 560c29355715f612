//! Gives launches their records, and reads the records after each wait.

use std::ptr;
use std::sync::Mutex;
use std::time::Duration;

use hipspv_format::fault::{self, Fault};

use super::books::Books;
use super::record::{Record, Watch};
use super::scope::{Point, Scope, Source};
use crate::driver::{
    Completion, Driver, NullStreamOrder, OwnedEvent, RawStream, Result, Timing, refuse_after_fork,
};
use crate::support::{Lazy, lock, poll};

/// How long a launch waits for a record. The kernel that holds the record may itself be waiting for
/// this launch, so after this time the two streams share the record.
const PATIENCE: Duration = Duration::from_secs(10);

/// The faults of one device.
pub(crate) struct Faults {
    driver: &'static dyn Driver,
    books: Mutex<Books>,
    /// A stream of our own for reading the records, so that a read does not queue behind the user's
    /// work.
    reader: Lazy<RawStream>,
}

impl Faults {
    pub(crate) fn new(driver: &'static dyn Driver) -> Self {
        Self {
            driver,
            books: Mutex::default(),
            reader: Lazy::new(),
        }
    }

    /// Calls `queue` with the index of the record that its kernel is to use.
    #[inline]
    pub(crate) fn launch<T>(
        &self,
        watch: Watch,
        source: Source,
        queue: impl FnOnce(usize) -> T,
    ) -> Result<T> {
        let entered = lock(&self.books).enter(watch, source);
        let record = entered.or_else(|busy| self.take_turn(watch, source, busy))?;
        let outcome = queue(record.index);
        lock(&self.books).leave(record, source.stream);
        Ok(outcome)
    }

    /// From now on, streams that run out of records share one instead of taking turns.
    pub(crate) fn stop_taking_turns(&self) {
        lock(&self.books).shares_records = true;
    }

    /// The point that the stream of `source` has got to.
    pub(crate) fn point(&self, source: Source) -> Point {
        lock(&self.books).point(source)
    }

    /// Notes that the work of `follower` now waits for the work before `point`, so that it hears of
    /// faults there too.
    pub(crate) fn inherit(&self, follower: Source, point: Point) {
        lock(&self.books).inherit(follower, point);
    }

    /// Calls `wait`, which must wait for the work in `scope`, and then returns the first fault in
    /// that work.
    pub(crate) fn after(
        &self,
        scope: Scope,
        wait: impl FnOnce() -> Result<()>,
    ) -> Result<Option<Fault>> {
        refuse_after_fork()?;
        // This list is made before the wait, so that a launch which another thread makes meanwhile
        // does not count as checked.
        let due = lock(&self.books).due(scope);
        let mut outcome = wait();
        for statement in due {
            let _key = lock(&statement.record.key);
            outcome = outcome.and(self.collect(statement.record));
            lock(&self.books).settle(statement, scope);
        }
        let fault = lock(&self.books).pay(scope);
        outcome.map(|()| fault)
    }

    /// Whether a wait for `scope` would report a fault now. It waits for nothing.
    pub(crate) fn has_failed(&self, scope: Scope) -> Result<bool> {
        let due = lock(&self.books).due(scope);
        for statement in due {
            if self.read(statement.record)?.is_some() {
                return Ok(true);
            }
        }
        Ok(lock(&self.books).owes(scope))
    }

    /// Stops looking at the records of a module whose kernels have ended for good. A fault that
    /// they hold is still reported by its stream's next wait.
    pub(crate) fn retire(&self, watch: Watch) -> Result<()> {
        for record in watch.0 {
            let _key = lock(&record.key);
            if !lock(&self.books).holders(record).is_empty() {
                self.collect(record)?;
                lock(&self.books).close(record);
            }
            record.forget_address();
        }
        Ok(())
    }

    /// Waits for the stream that holds `busy` and takes the record over, unless another becomes
    /// free first.
    #[cold]
    fn take_turn(
        &self,
        watch: Watch,
        source: Source,
        mut busy: &'static Record,
    ) -> Result<&'static Record> {
        let (_key, holder) = loop {
            let key = lock(&busy.key);
            let mut books = lock(&self.books);
            match books.enter(watch, source) {
                Ok(record) => return Ok(record),
                Err(record) if ptr::eq(record, busy) => break (key, books.give_notice(busy)),
                Err(record) => busy = record,
            }
        };
        let has_ended = self.outwait(busy, holder);
        let collected = has_ended.then(|| self.collect(busy)).transpose();
        let mut books = lock(&self.books);
        books.end_notice(busy, has_ended);
        collected.map(|_| books.enter_anyway(watch, source, busy))
    }

    /// Whether the launches of `holder` that use `record` end within [`PATIENCE`].
    fn outwait(&self, record: &Record, holder: Source) -> bool {
        poll(PATIENCE, || !lock(&self.books).is_queuing(record)) && {
            // SAFETY: the caller holds the record's key.
            let end = unsafe { OwnedEvent::record(self.driver, holder.stream, Timing::Off) };
            // If the driver no longer accepts the stream, it has no work left.
            end.map_or(true, |end| {
                poll(PATIENCE, || end.is_complete().unwrap_or(true))
            })
        }
    }

    /// Notes any fault in `record` for the streams that hold it, and clears the record. The caller
    /// must hold the record's key.
    fn collect(&self, record: &Record) -> Result<()> {
        if self.read(record)?.is_none() {
            return Ok(());
        }
        // The kernel may still be writing the record, so wait for it and read again.
        let holders = lock(&self.books).holders(record);
        for holder in holders {
            // SAFETY: the caller holds the record's key.
            if let Ok(end) = unsafe { OwnedEvent::record(self.driver, holder.stream, Timing::Off) }
            {
                end.wait()?;
            }
        }
        if let Some(fault) = self.read(record)? {
            lock(&self.books).charge(record, &fault);
        }
        // SAFETY: both sides hold a whole record.
        record.with_address(|to| unsafe { self.copy(to, [0; fault::SIZE].as_ptr()) })
    }

    fn read(&self, record: &Record) -> Result<Option<Fault>> {
        let mut bytes = [0; fault::SIZE];
        // SAFETY: both sides hold a whole record.
        record.with_address(|from| unsafe { self.copy(bytes.as_mut_ptr(), from) })?;
        Ok(Fault::read(&bytes))
    }

    /// # Safety
    ///
    /// Each side must hold a whole record.
    unsafe fn copy(&self, to: *mut u8, from: *const u8) -> Result<()> {
        let driver = self.driver;
        let make_reader = || driver.create_stream(NullStreamOrder::Independent);
        let reader = *self.reader.get_or_try(make_reader)?;
        // SAFETY: promised by the caller; the stream is never destroyed.
        unsafe { driver.copy(reader, to, from, fault::SIZE, Completion::Wait) }
    }
}
