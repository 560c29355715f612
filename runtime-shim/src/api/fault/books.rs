//! Keeps track of which stream holds which record, and of the faults that are yet to be reported.
//!
//! A stream's first launch from a module opens an *account*, which ties the stream to a record. The
//! stream's next wait checks the record and closes the account. A fault that is found becomes a
//! *debt* to each stream that it affects, and stays one until a wait on that stream reports it.

use std::{iter, ptr};

use hipspv_format::fault::Fault;

use super::record::{Record, Watch};
use super::scope::{Point, Scope, Source};
use crate::driver::RawStream;

#[derive(Default)]
pub(super) struct Books {
    /// Whether a stream that finds no free record shares another stream's, instead of waiting for
    /// it.
    pub(super) shares_records: bool,
    /// The open accounts, oldest first.
    accounts: Vec<Account>,
    last_account: u64,
    debts: Vec<Debt>,
}

/// The launches that one stream has made from one module since it was last checked.
struct Account {
    number: u64,
    source: Source,
    record: &'static Record,
    /// How many launches have begun, and how many of those have been queued.
    begun: u64,
    queued: u64,
    /// The streams that have waited for these launches through events, and so must hear of a fault
    /// too.
    followers: Vec<Source>,
    /// Whether another stream is waiting for the record.
    has_notice: bool,
}

/// A copy of an account from just before a wait.
#[derive(Clone, Copy)]
pub(super) struct Statement {
    pub(super) record: &'static Record,
    number: u64,
    queued: u64,
}

/// A fault that a stream has not been told of.
struct Debt {
    to: Source,
    account: u64,
    fault: Fault,
}

impl Account {
    fn has(&self, record: &Record) -> bool {
        ptr::eq(self.record, record)
    }

    /// The streams that must hear of a fault in these launches.
    fn parties(&self) -> impl Iterator<Item = Source> {
        iter::once(self.source).chain(self.followers.iter().copied())
    }

    #[inline]
    fn begin(&mut self, source: Source) -> &'static Record {
        self.begun += 1;
        self.source.host_thread = source.host_thread.or(self.source.host_thread);
        self.record
    }
}

impl Books {
    /// Begins a launch, and returns the record that it is to use. If none is available, the error
    /// is the record to wait for.
    #[inline]
    pub(super) fn enter(
        &mut self,
        watch: Watch,
        source: Source,
    ) -> Result<&'static Record, &'static Record> {
        match self.own_account(watch, source.stream) {
            Some(own) if own.has_notice => Err(own.record),
            Some(own) => Ok(own.begin(source)),
            None => self.choose(watch).map(|record| self.open(source, record)),
        }
    }

    /// Begins a launch with `record`, even if another stream holds it. A stream that already has a
    /// record of this module keeps its own.
    pub(super) fn enter_anyway(
        &mut self,
        watch: Watch,
        source: Source,
        record: &'static Record,
    ) -> &'static Record {
        match self.own_account(watch, source.stream) {
            Some(own) => own.begin(source),
            None => self.open(source, record),
        }
    }

    /// Notes that a launch has been queued.
    #[inline]
    pub(super) fn leave(&mut self, record: &Record, stream: RawStream) {
        let mut accounts = self.accounts.iter_mut();
        if let Some(own) = accounts.find(|it| it.source.stream == stream && it.has(record)) {
            own.queued += 1;
        }
    }

    /// Stops further launches from using `record`, and returns the one stream that holds it.
    pub(super) fn give_notice(&mut self, record: &Record) -> Source {
        let holder = self.accounts.iter_mut().find(|it| it.has(record));
        let holder = holder.expect("a record is busy only while it is held");
        holder.has_notice = true;
        holder.source
    }

    /// Undoes [`give_notice`](Self::give_notice). If the holder's work has ended its account is
    /// closed, and otherwise it may launch again.
    pub(super) fn end_notice(&mut self, record: &Record, has_ended: bool) {
        self.accounts.retain_mut(|it| {
            let is_meant = it.has(record) && it.has_notice;
            it.has_notice &= !is_meant;
            !(is_meant && has_ended)
        });
    }

    pub(super) fn is_queuing(&self, record: &Record) -> bool {
        self.accounts_with(record).any(|it| it.queued < it.begun)
    }

    pub(super) fn holders(&self, record: &Record) -> Vec<Source> {
        self.accounts_with(record).map(|it| it.source).collect()
    }

    pub(super) fn point(&self, source: Source) -> Point {
        Point {
            source,
            last_account: self.last_account,
        }
    }

    pub(super) fn inherit(&mut self, follower: Source, point: Point) {
        for it in &mut self.accounts {
            if it.parties().any(|party| point.is_after(party, it.number))
                && it.parties().all(|party| party.stream != follower.stream)
            {
                it.followers.push(follower);
            }
        }
        if let Some(debt) = (self.debts.iter()).find(|debt| point.is_after(debt.to, debt.account)) {
            self.owe(follower, debt.account, debt.fault.clone());
        }
    }

    /// The accounts whose records must be read after a wait for `scope`.
    pub(super) fn due(&self, scope: Scope) -> Vec<Statement> {
        let is_due = |it: &&Account| {
            scope.drains(it.source.stream) || it.parties().any(|p| scope.covers(p, it.number))
        };
        let statement = |it: &Account| Statement {
            record: it.record,
            number: it.number,
            queued: it.queued,
        };
        self.accounts.iter().filter(is_due).map(statement).collect()
    }

    /// Notes that `fault`, which was found in `record`, must be reported to each stream that it
    /// affects.
    pub(super) fn charge(&mut self, record: &Record, fault: &Fault) {
        let accounts = self.accounts_with(record);
        let parties = accounts.flat_map(|it| it.parties().map(|party| (party, it.number)));
        for (party, account) in Vec::from_iter(parties) {
            self.owe(party, account, fault.clone());
        }
    }

    /// Closes an account that has been checked, unless it has launches that the wait missed.
    pub(super) fn settle(&mut self, statement: Statement, scope: Scope) {
        self.accounts.retain_mut(|it| {
            if it.number != statement.number {
                return true;
            }
            it.followers.retain(|party| !scope.drains(party.stream));
            !scope.drains(it.source.stream) || it.begun > statement.queued
        });
    }

    /// Closes every account with `record`.
    pub(super) fn close(&mut self, record: &Record) {
        self.accounts.retain(|it| !it.has(record));
    }

    /// Removes the unreported faults that a wait for `scope` covers, and returns the first.
    pub(super) fn pay(&mut self, scope: Scope) -> Option<Fault> {
        let paid = (self.debts).extract_if(.., |debt| scope.covers(debt.to, debt.account));
        Some(paid.reduce(|first, _| first)?.fault)
    }

    pub(super) fn owes(&self, scope: Scope) -> bool {
        (self.debts.iter()).any(|debt| scope.covers(debt.to, debt.account))
    }

    /// Notes a fault to report to a stream. A stream hears only of its first fault, so this does
    /// nothing if it already has one.
    fn owe(&mut self, to: Source, account: u64, fault: Fault) {
        if self.debts.iter().all(|debt| debt.to.stream != to.stream) {
            self.debts.push(Debt { to, account, fault });
        }
    }

    #[inline]
    fn own_account(&mut self, watch: Watch, stream: RawStream) -> Option<&mut Account> {
        let mut accounts = self.accounts.iter_mut();
        accounts.find(|it| it.source.stream == stream && watch.has(it.record))
    }

    fn accounts_with(&self, record: &Record) -> impl Iterator<Item = &Account> {
        self.accounts.iter().filter(|it| it.has(record))
    }

    /// Chooses a free record, or else one that is already shared. If there is neither, the error is
    /// the record that has been held the longest.
    fn choose(&self, watch: Watch) -> Result<&'static Record, &'static Record> {
        let holders = |record| self.accounts_with(record).count();
        let free = watch.0.iter().find(|&record| holders(record) == 0);
        let is_shared = |&record: &&'static Record| self.shares_records || holders(record) > 1;
        free.or_else(|| watch.0.iter().find(is_shared))
            .ok_or_else(|| {
                let mut held = self.accounts.iter().map(|it| it.record);
                held.find(|&record| watch.has(record))
                    .expect("no record is free")
            })
    }

    fn open(&mut self, source: Source, record: &'static Record) -> &'static Record {
        self.last_account += 1;
        self.accounts.push(Account {
            number: self.last_account,
            source,
            record,
            begun: 1,
            queued: 0,
            followers: Vec::new(),
            has_notice: false,
        });
        record
    }
}
