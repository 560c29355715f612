//! Small helpers for shared state.

use std::sync::{Mutex, MutexGuard, OnceLock, PoisonError};
use std::thread;
use std::time::{Duration, Instant};

/// Locks `mutex`, and ignores poisoning, because a panic never leaves any of our state half
/// changed.
pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Asks `is_done` less and less often, until it says yes or `limit` has passed.
pub(crate) fn poll(limit: Duration, is_done: impl Fn() -> bool) -> bool {
    const LONGEST_PAUSE: Duration = Duration::from_millis(1);

    let start = Instant::now();
    while !is_done() {
        match start.elapsed() {
            waited if waited > limit => return false,
            waited => thread::sleep(LONGEST_PAUSE.min(waited / 8)),
        }
    }
    true
}

/// A value that is made on first use, by one thread, and made again after a failure.
pub(crate) struct Lazy<T> {
    value: OnceLock<T>,
    making: Mutex<()>,
}

impl<T> Lazy<T> {
    pub(crate) const fn new() -> Self {
        Self {
            value: OnceLock::new(),
            making: Mutex::new(()),
        }
    }

    #[inline]
    pub(crate) fn get(&self) -> Option<&T> {
        self.value.get()
    }

    #[inline]
    pub(crate) fn get_or_try<E>(&self, make: impl FnOnce() -> Result<T, E>) -> Result<&T, E> {
        if let Some(value) = self.get() {
            return Ok(value);
        }
        let _making = lock(&self.making);
        if let Some(value) = self.get() {
            return Ok(value);
        }
        let value = make()?;
        Ok(self.value.get_or_init(|| value))
    }
}

/// A list that only grows, and is read without a lock.
pub(crate) struct List<T>(OnceLock<Box<(T, List<T>)>>);

impl<T> List<T> {
    pub(crate) const fn new() -> Self {
        Self(OnceLock::new())
    }

    #[inline]
    pub(crate) fn iter(&self) -> impl Iterator<Item = &T> {
        let mut rest = self;
        std::iter::from_fn(move || {
            let (item, next) = &**rest.0.get()?;
            rest = next;
            Some(item)
        })
    }

    pub(crate) fn push(&self, item: T) -> &T {
        let mut node = Some(Box::new((item, Self::new())));
        let mut rest = self;
        loop {
            let (item, next) = &**rest.0.get_or_init(|| node.take().expect("placed once"));
            if node.is_none() {
                return item;
            }
            rest = next;
        }
    }
}
